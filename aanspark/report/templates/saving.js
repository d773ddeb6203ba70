// Saving a table as a CSV file among the browser's downloads.

// Format a string, a number or an empty value as a CSV cell.
function csvCell(value) {
  // An apostrophe keeps a spreadsheet from running text as a formula, as in `sheets.guarded`.
  const FORMULA = /^(['\s]*[=+\-@＝＋－＠]|'*[\t\r\n])/;
  if (typeof value !== "string") return value;
  const guard = FORMULA.test(value) ? "'" : "";
  return `"${guard}${value.replaceAll('"', '""')}"`;
}

function csvText(rows) {
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return "\ufeff" + rows.map((row) => row.map(csvCell).join(",") + "\r\n").join("");
}

// The browser does not tell a page whether the download was completed or cancelled, so a caller
// must never report the file as saved.
function saveCsv(fileName, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = fileName;
  link.click();
}
