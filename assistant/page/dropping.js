// A file that is dropped anywhere is attached, where the browser would leave the page to show it.
for (const kind of ["dragover", "drop"]) {
  window.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.target.closest("#message")) return;
    event.preventDefault();
    if (kind === "dragover") return;
    const chooser = document.querySelector("#message input[type=file]");
    chooser.files = event.dataTransfer.files;
    chooser.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
