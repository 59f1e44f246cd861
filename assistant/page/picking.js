// Gradio gives `element` and `trigger`. A click on a button sends what the button stands for.
element.addEventListener("click", (event) => {
  const { pick, delete: doomed } = event.target.closest("button")?.dataset ?? {};
  if (pick !== undefined) trigger("submit", { pick });
  if (doomed && confirm("Delete this conversation, with its files, corrections and models?")) {
    trigger("clear", { pick: doomed });
  }
});
