// A cell is a text, a number, or nothing.
function csvCell(value) {
  // As `base.files.sheets.guarded` does: an apostrophe keeps a spreadsheet from running text as a formula.
  const FORMULA = /^(['\s]*[=+\-@＝＋－＠]|'*[\t\r\n])/;
  return typeof value === "string" ? `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"` : value;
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
