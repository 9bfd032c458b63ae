// Panning and zooming the picture, by mouse, fingers or keys.

const READABLE = 1.2, LARGEST = 1.5; // pixels to a point, as a picture opens
const camera = { x: 0, y: 0, scale: 1 }; // the picture's point at the viewer's top left
const viewer = byId("viewer");
const picture = svg && { width: svg.viewBox.baseVal.width, height: svg.viewBox.baseVal.height };

const fitting = () => Math.min(viewer.clientWidth / picture.width, viewer.clientHeight / picture.height);

function aim(x, y, scale = camera.scale) {
  const [width, height] = [viewer.clientWidth / scale, viewer.clientHeight / scale];
  const inSight = (at, seen, whole) => Math.min(Math.max(at, -0.8 * seen), whole - 0.2 * seen);
  Object.assign(camera, { x: inSight(x, width, picture.width), y: inSight(y, height, picture.height), scale });
  svg.setAttribute("viewBox", `${camera.x} ${camera.y} ${width} ${height}`);
}

/** Move the picture by so many pixels. */
function pan(right, down) {
  aim(camera.x - right / camera.scale, camera.y - down / camera.scale);
}

/** Zoom about a point of the window, by default the viewer's middle. */
function zoom(factor, fixed) {
  const box = svg.getBoundingClientRect();
  const [x, y] = fixed ? [fixed.x - box.x, fixed.y - box.y] : [box.width / 2, box.height / 2];
  const scale = Math.min(Math.max(camera.scale * factor, Math.min(fitting(), 1) / 2), 8);
  const shift = 1 / camera.scale - 1 / scale;
  aim(camera.x + x * shift, camera.y + y * shift, scale);
}

function centred(scale) {
  const spare = (whole, seen) => (whole - seen / scale) / 2;
  aim(spare(picture.width, viewer.clientWidth), spare(picture.height, viewer.clientHeight), scale);
}

/** Bring some parts of the picture into view, if they are not, without showing empty margins. */
function follow(...parts) {
  const boxes = parts.filter(Boolean).map((part) => part.getBoundingClientRect()).filter((box) => box.width);
  const seen = svg.getBoundingClientRect();
  if (!boxes.length) return;
  const shift = (low, high, at, whole) => {
    const from = Math.min(...boxes.map((box) => box[low])), to = Math.max(...boxes.map((box) => box[high]));
    if (from >= seen[low] && to <= seen[high]) return at;
    const room = whole - (seen[high] - seen[low]) / camera.scale;
    const middle = at + (from + to - seen[low] - seen[high]) / 2 / camera.scale;
    return room < 0 ? room / 2 : Math.min(Math.max(middle, 0), room);
  };
  aim(shift("left", "right", camera.x, picture.width), shift("top", "bottom", camera.y, picture.height));
}

function enableGestures() {
  const pointers = new Map(); // each one's last place
  const middleOf = (points) => ({ x: (points[0].x + points.at(-1).x) / 2, y: (points[0].y + points.at(-1).y) / 2 });
  const spanOf = (points) => Math.hypot(points[0].x - points.at(-1).x, points[0].y - points.at(-1).y);

  svg.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) pointers.clear();
    const isTyping = event.pointerType === "mouse" && event.target.matches("input");
    if (!isTyping) pointers.set(event.pointerId, { x: event.x, y: event.y, moved: false });
  });
  svg.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    if (!last.moved && pointers.size === 1 && Math.hypot(event.x - last.x, event.y - last.y) < 6) return;
    svg.setPointerCapture(event.pointerId); // a drag is no click on what lies under it
    const before = [...pointers.values()];
    pointers.set(event.pointerId, { x: event.x, y: event.y, moved: true });
    const after = [...pointers.values()], [from, to] = [middleOf(before), middleOf(after)];
    pan(to.x - from.x, to.y - from.y);
    if (spanOf(before) && spanOf(after)) zoom(spanOf(after) / spanOf(before), to);
  });
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), event); // a touchpad's pinch has Ctrl
  }, { passive: false });
}

if (svg) {
  enableGestures();
  button("zoom-in", () => zoom(1.4), "+");
  button("zoom-out", () => zoom(1 / 1.4), "-");
  button("zoom-fit", () => centred(fitting()), "f");
  const ways = { Left: [1, 0], Right: [-1, 0], Up: [0, 1], Down: [0, -1] };
  for (const [name, [x, y]] of Object.entries(ways)) keys[`Shift Arrow${name}`] = () => pan(80 * x, 80 * y);
  new ResizeObserver(() => aim(camera.x, camera.y)).observe(viewer);
  centred(Math.min(Math.max(fitting(), READABLE), LARGEST));
}
