// A cell is a text, a number, or nothing.
function csvText(rows) {
  // As `io.sheets.guarded` does: an apostrophe keeps a spreadsheet from running text as a formula.
  const FORMULA = /^(['\s]*[=+\-@＝＋－＠]|'*[\t\r\n])/;
  const cell = (value) =>
    typeof value === "string" ? `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"` : value;
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\r\n").join("");
}

function saveCsv(fileName, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = fileName;
  link.click();
}
