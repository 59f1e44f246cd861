// Gradio gives `element`, `props` and `trigger`. Its own sketchpad draws only once a tool is picked.
const canvas = element.querySelector("canvas");
const pen = canvas.getContext("2d");
const wipe = () => pen.clearRect(0, 0, canvas.width, canvas.height);
const place = (event) => {
  const box = canvas.getBoundingClientRect();
  return [
    ((event.clientX - box.left) * canvas.width) / box.width,
    ((event.clientY - box.top) * canvas.height) / box.height,
  ];
};
const drawTo = (event) => {
  pen.lineTo(...place(event));
  pen.stroke();
};
let wasRead = false;

Object.assign(pen, { lineWidth: 16, lineCap: "round", lineJoin: "round" });
canvas.onpointerdown = (event) => {
  if (wasRead) wipe();
  wasRead = false;
  canvas.setPointerCapture(event.pointerId);
  pen.beginPath();
  pen.moveTo(...place(event));
  drawTo(event);
};
canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && drawTo(event);
element.querySelector(".wipe").onclick = wipe;
element.querySelector(".read").onclick = () => {
  wasRead = true;
  trigger("submit", { picture: canvas.toDataURL().split(",")[1] });
};
