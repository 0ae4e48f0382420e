// What the form holds → the request, as JSON and as code to copy.

const HINTS = { choice: "One label a line, or label: description", score: "One level a line, lowest first" };
export const hintFor = (type) => HINTS[type] ?? "";

export function isJson(state) {
  try {
    return /^\s*[[{]/.test(state) && Boolean(JSON.parse(state));
  } catch {
    return false;
  }
}

// JSON goes out as it was typed: parsing it here would round long numbers and reorder keys.
export const stateJson = (state) => (isJson(state) ? state.trim() : JSON.stringify(state));

export function objectOf(pairs, what) {
  const seen = new Set();
  for (const [key] of pairs) {
    if (seen.has(key)) throw new Error(`The ${what} “${key}” appears twice.`);
    seen.add(key);
  }
  return Object.fromEntries(pairs);
}

export function toQuestion(type, instructions, options) {
  const lines = options.split("\n").map((line) => line.trim()).filter(Boolean);
  if (type === "noul") return { type, instructions };
  if (type === "score") return { type, instructions, criteria: lines };
  const pairs = lines.map((line) => line.match(/^(.+?):\s+(.+)$/)?.slice(1) ?? [line, null]);
  return { type, instructions, criteria: objectOf(pairs, "label") };
}

export function optionLines({ criteria = [] }) {
  if (Array.isArray(criteria)) return criteria.join("\n");
  return Object.entries(criteria).map(([label, text]) => (text ? `${label}: ${text}` : label)).join("\n");
}

export function requestJson({ model, state, questions }) {
  const rows = Object.entries(questions).map(([name, question]) => `    ${JSON.stringify(name)}: ${JSON.stringify(question)}`);
  return `{\n  "model": ${JSON.stringify(model)},\n  "state": ${stateJson(state)},\n  "questions": {\n${rows.join(",\n")}\n  }\n}`;
}

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function asCurl(request, url, keyed) {
  const key = keyed ? ' -H "Authorization: Bearer $YEANAY_API_KEY"' : "";
  return `curl ${shellWord(url)} -H 'Content-Type: application/json'${key} --data-raw ${shellWord(requestJson(request))}\n`;
}

function pythonLiteral(value) {
  if (value === null) return "None";
  if (typeof value === "string") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(pythonLiteral).join(", ")}]`;
  return `{${Object.entries(value).map((pair) => pair.map(pythonLiteral).join(": ")).join(", ")}}`;
}

export function asPython({ model, state, questions }, url, keyed) {
  const rows = Object.entries(questions).map((pair) => `    ${pair.map(pythonLiteral).join(": ")},\n`);
  const key = keyed ? ', "Authorization": "Bearer " + os.environ["YEANAY_API_KEY"]' : "";
  return `import json
${keyed ? "import os\n" : ""}from urllib.request import Request, urlopen

state = ${isJson(state) ? `json.loads(${pythonLiteral(state)})` : pythonLiteral(state)}
questions = {
${rows.join("")}}
body = json.dumps({"model": ${pythonLiteral(model)}, "state": state, "questions": questions}).encode()
headers = {"Content-Type": "application/json"${key}}
with urlopen(Request(${pythonLiteral(url)}, body, headers)) as reply:
    print(json.dumps(json.load(reply), indent=2))
`;
}
