// The page of a solution that is served: it holds one position, and asks for each of the others.

let asked = 0; // questions so far. Only the answer to the last is shown

const current = () => 0;
const follows = () => {};
const lastMove = () => !data.path.length ? "" : `${data.rolled ? "Rolled" : "Last move"}: ${data.path.at(-1)}`;
const play = (move) => move && go(data.at, [...data.path, nameOf(move)]);

/** Show the position that a query names, and return whether that was done. */
async function show(query) {
  const own = ++asked, lost = { error: "The server does not answer. Start it again, and reload this page." };
  const answer = await fetch(`view?${query}`).then((reply) => reply.json()).catch(() => lost);
  if (own !== asked) return false;
  Object.assign(byId("lost"), { hidden: !answer.error, textContent: answer.error ?? "" });
  if (answer.error) return false;
  takeIn(answer);
  showPosition();
  return true;
}

async function go(at, path) {
  const query = new URLSearchParams(at === null ? {} : { at });
  if (path.length) query.set("after", path.join(" "));
  if (await show(query)) history.pushState(null, "", `#${query}`);
}

button("start", () => go(null, []), "Home");
button("back", () => go(data.at, data.path.slice(0, -1)), "ArrowLeft");
byId("graph").hidden = true;
addEventListener("popstate", () => show(location.hash.slice(1)));
hideValues(memory.blank ?? data.blank);
if (location.hash.slice(1)) show(location.hash.slice(1));
