// Downloads, the drawers, printing, and content that is wider than its column.
const PRINT_WIDTH = 660; // CSS pixels of an A4 page inside its margins
const MARGIN = 8; // for the spacing that MathJax adds around a formula
const MIN_PROSE_COLUMN_WIDTH = 125; // about 15 characters
const MIN_TABLE_ZOOM = 0.85; // below this, stacked cells are more legible

// Called by the script that book/pages.py writes for each notebook.
function saveNotebook(fileName, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  link.download = fileName;
  link.click();
}

document.querySelector(".download button")?.addEventListener("click", (event) => {
  const script = document.createElement("script");
  script.src = event.target.dataset.script;
  document.head.append(script);
});

// A link to a section of this page does not reload it, so its drawer would stay open.
for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
  drawer.addEventListener("click", (event) => {
    if (event.target.closest("a[href]")) drawer.close();
  });
}

let screenTheme;
addEventListener("beforeprint", () => {
  screenTheme = document.documentElement.dataset.theme;
  document.documentElement.dataset.theme = "light";
});
addEventListener("afterprint", () => {
  document.documentElement.dataset.theme = screenTheme;
});

// Returns the width of `element` in CSS pixels when its CSS width is `keyword`.
function measureWidth(element, keyword) {
  element.style.width = keyword;
  const width = element.scrollWidth;
  element.style.width = "";
  return width;
}

// Sets the variables by which book.css shrinks an element that is wider than its column.
function setZoom(element, requiredWidth, availableWidth) {
  const screenZoom = requiredWidth > availableWidth ? (availableWidth - MARGIN) / requiredWidth : 1;
  element.style.setProperty("--screen-zoom", screenZoom);
  element.style.setProperty("--print-zoom", Math.min(1, PRINT_WIDTH / requiredWidth));
}

// Stacks the cells of each row if `table` overflows, or squeezes prose into narrow columns.
function fitTable(table) {
  const availableWidth = table.parentElement.clientWidth;
  const requiredWidth = measureWidth(table, "min-content");
  const columnCount = table.rows[0].cells.length;
  const hasProse = measureWidth(table, "max-content") > 2 * availableWidth;
  const isSqueezed = hasProse && availableWidth / columnCount < MIN_PROSE_COLUMN_WIDTH;
  setZoom(table, requiredWidth, availableWidth);
  if (isSqueezed || availableWidth / requiredWidth < MIN_TABLE_ZOOM) {
    table.classList.add("stacked");
    table.style.setProperty("--screen-zoom", 1);
  }
}

function fitWideContent() {
  const selectAll = (selector) => [...document.querySelectorAll(`.bd-article ${selector}`)];
  for (const element of selectAll(":is(table, .math)")) {
    element.classList.remove("stacked");
    element.style.setProperty("--screen-zoom", 1);
  }
  selectAll("table").forEach(fitTable);
  for (const formula of selectAll("div.math")) {
    const availableWidth = formula.clientWidth;
    setZoom(formula, measureWidth(formula, "min-content"), availableWidth);
  }
  // Every width is read before any is changed, because each change forces a new layout.
  const inlineFormulas = selectAll("span.math").map((formula) => [
    formula,
    formula.querySelector("mjx-math")?.offsetWidth ?? 0,
    formula.closest("p, li, td, th, div").clientWidth,
  ]);
  for (const [formula, requiredWidth, availableWidth] of inlineFormulas) {
    if (requiredWidth > availableWidth) setZoom(formula, requiredWidth, availableWidth);
  }
}

const layoutReady = new Promise((resolve) => addEventListener("load", resolve))
  .then(() => window.MathJax?.startup?.promise)
  .then(() => document.fonts.ready)
  .then(() => {
    fitWideContent();
    let fittedWidth = innerWidth;
    addEventListener("resize", () => {
      if (innerWidth !== fittedWidth) fitWideContent(); // scrolling changes a phone's height
      fittedWidth = innerWidth;
    });
    document.addEventListener("toggle", fitWideContent, true); // a fold was opened
    // Typesetting and stacking have moved the section that the URL points to.
    document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
  });
