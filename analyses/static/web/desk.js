// What htmx leaves to do for the form that takes files: progress, failures, and keeping one's place.

const NAMES_SHOWN = 3;
const NOT_SENT =
  "The server could not be reached, or a file has changed since you chose it. " +
  "Choose it again, and try once more.";

for (const form of document.querySelectorAll("[data-desk]")) {
  const find = (selector) => form.querySelector(selector);
  const desk = { form, find, files: find("#files"), stage: find("#stage") };
  form.addEventListener("submit", (event) => event.preventDefault());
  watchChoice(desk);
  watchSending(desk);
  watchFailures(desk);
  keepPlace(desk);
}

function fail({ find }, message) {
  const failure = find("[data-failure]");
  failure.textContent = message;
  failure.hidden = !message;
  if (message) failure.focus();
}

function watchChoice(desk) {
  const { form, find, files, stage } = desk;
  const showNames = () => {
    const names = Array.from(files.files, (file) => file.name);
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
    find("[data-chosen]").textContent = names.slice(0, NAMES_SHOWN).join(", ") + more;
  };
  // Or choosing a file again, after correcting it, would not count as a change.
  files.addEventListener("click", () => {
    files.value = "";
    showNames();
  });
  files.addEventListener("change", showNames);
  // Settings that were made for one file must not be applied to another unasked.
  for (const control of [files, ...form.querySelectorAll("[data-starts-again]")]) {
    control.addEventListener("change", () => {
      if (!("keepsStage" in form.dataset)) stage.replaceChildren();
    });
  }
  for (const name of ["dragenter", "dragleave", "drop"]) {
    files.addEventListener(name, () => {
      files.parentElement.classList.toggle("is-target", name === "dragenter");
    });
  }
}

function watchSending(desk) {
  const { form, find, stage } = desk;
  const [sending, activity, bar, stop] = ["[data-sending]", "[data-activity]", "#sent", "[data-stop]"].map(find);
  const filesOf = (event) => event.detail.requestConfig.formData.getAll("file");
  const setBusy = (isBusy) => {
    sending.hidden = !isBusy;
    for (const part of [stage, ...form.querySelectorAll(".drop-zone, .destination")]) part.inert = isBusy;
  };
  const showSent = (share) => {
    stop.hidden = share === 1; // from then on the server would go on regardless
    activity.textContent = share === 1 ? "Reading" : `Uploading: ${Math.floor(100 * share)}%`;
    if (share === 1) bar.removeAttribute("value");
    else bar.value = share;
  };

  form.addEventListener("htmx:beforeRequest", (event) => {
    const { xhr, requestConfig } = event.detail;
    if (requestConfig.verb === "post") fail(desk, "");
    const files = filesOf(event);
    if (!files.length) return;
    if (files.reduce((bytes, file) => bytes + file.size, 0) > Number(form.dataset.mostBytes)) {
      event.preventDefault();
      return fail(desk, form.dataset.tooLarge);
    }
    xhr.upload.addEventListener("progress", ({ loaded, total }) => showSent(loaded / total));
    // Before htmx's own handler, which cannot put the focus into an inert stage.
    xhr.addEventListener("readystatechange", () => xhr.readyState === xhr.DONE && setBusy(false));
    stop.onclick = () => xhr.abort();
    showSent(0);
    setBusy(true);
  });
}

// A whole page, such as a refusal's or a proxy's, must not take the place of what was typed.
function watchFailures(desk) {
  desk.form.addEventListener("htmx:sendError", () => fail(desk, NOT_SENT));
  desk.form.addEventListener("htmx:beforeSwap", (event) => {
    const { xhr, serverResponse } = event.detail;
    if (xhr.status === 204 || /^\s*<div class="stage/.test(serverResponse)) return;
    event.detail.shouldSwap = false;
    const page = new DOMParser().parseFromString(serverResponse, "text/html");
    const reason = page.querySelector("main p")?.textContent;
    fail(desk, reason || `The server refused the request (${xhr.status}).`);
  });
}

// The stage is drawn anew after each choice. Open folds stay open, and typing goes on.
function keepPlace({ form, stage }) {
  let folds = [];
  const typed = new Map();
  form.addEventListener("htmx:beforeRequest", () => typed.clear());
  stage.addEventListener("input", ({ target }) => {
    if (target.matches("textarea, [type=text], [type=number]")) typed.set(target.id, target.value);
  });
  form.addEventListener("htmx:beforeSwap", () => {
    folds = Array.from(stage.querySelectorAll("details[id]"), ({ id, open }) => ({ id, open }));
  });
  form.addEventListener("htmx:afterSwap", () => {
    for (const { id, open } of folds) {
      const fold = document.getElementById(id);
      if (fold?.matches("details:not([data-insists])")) fold.open = open;
    }
    for (const [id, value] of typed) {
      const control = document.getElementById(id);
      if (control) control.value = value;
    }
  });
}
