// Shows the frame that an explorer's controls select. book/frames.py writes the forms.
function showFrame(form) {
  const controls = [...form.querySelectorAll("input, select")];
  const stem = controls.map((control) => control.value).join("-");
  for (const element of form.querySelectorAll("source, img")) {
    const url = `${form.dataset.directory}/${stem}-${element.dataset.layout}.webp`;
    element.setAttribute(element.matches("img") ? "src" : "srcset", url);
  }
  const settings = [];
  for (const control of controls) {
    const label = JSON.parse(control.dataset.labels)[control.value];
    control.setAttribute("aria-valuetext", label);
    if (control.nextSibling) control.nextSibling.textContent = label;
    settings.push(`${control.previousSibling.textContent}: ${label}`);
  }
  form.querySelector(".showing").textContent = `Showing ${settings.join("; ")}.`;
}

for (const form of document.querySelectorAll("form.explorer")) {
  form.addEventListener("input", () => showFrame(form));
  showFrame(form);
}
