// The Report page: ticking many analyses at once, and saying how many are ticked.

const form = document.getElementById("report");

if (form) {
  const boxes = () => [...form.querySelectorAll("[name=analyses]")];

  const count = () => {
    const ticked = boxes().filter((box) => box.checked).length;
    document.getElementById("report-count").textContent =
      `${ticked} ticked, of at most ${form.dataset.most}`;
  };

  // After a refusal, older analyses that were ticked wait at the end of the list for their page.
  const dropCopies = () => {
    const seen = new Map();
    for (const box of boxes()) {
      if (seen.has(box.value)) {
        seen.get(box.value).checked = box.checked;
        box.closest("tr").remove();
      } else {
        seen.set(box.value, box);
      }
    }
  };

  for (const button of form.querySelectorAll("[data-tick]")) {
    button.addEventListener("click", () => {
      for (const box of boxes()) box.checked = ["all", box.dataset.purpose].includes(button.dataset.tick);
      count();
    });
  }
  form.addEventListener("change", count);
  form.addEventListener("htmx:afterSettle", dropCopies);
  form.addEventListener("submit", () => {
    document.getElementById("report-state").textContent =
      "Your browser will save the report once it is written.";
  });
  count();
}
