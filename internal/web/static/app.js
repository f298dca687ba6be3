// Every page works without this file. It adds search as you type, and one-key answers.
"use strict";

// A form with data-live replaces the element that it names with the one from the page that it would load.
for (const form of document.querySelectorAll("form[data-live]")) {
  let timer, request;
  const refresh = async () => {
    clearTimeout(timer);
    request?.abort();
    const { signal } = (request = new AbortController());
    const url = new URL(location.pathname, location.origin);
    url.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    try {
      const html = await (await fetch(url, { signal })).text();
      const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(form.dataset.live);
      if (!fresh) return location.assign(url); // it is a refusal, which has a page of its own
      document.getElementById(form.dataset.live).replaceWith(fresh);
      history.replaceState(null, "", url);
    } catch {
      if (!signal.aborted) location.assign(url);
    }
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, 100);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    refresh();
  });
}

// Browsers show a broken connection, not the server's refusal, when it cuts an upload short.
for (const input of document.querySelectorAll("input[data-limit]")) {
  input.addEventListener("change", () => {
    const { limit } = input.dataset;
    input.setCustomValidity(input.files[0]?.size > limit ? `The limit is ${limit / 2 ** 20} MiB. Use whodid import for larger files.` : "");
  });
}

// One answer for each page: a second press would answer a question that has not been seen yet.
let answered = false;
addEventListener("pageshow", () => (answered = false));
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (answered) event.preventDefault();
  answered = true;
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || answered) return;
  if (event.target.matches("input, select, textarea")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});
