// A request as JSON, and as code to copy.

export function isJson(state) {
  try {
    return /^\s*[[{]/.test(state) && Boolean(JSON.parse(state));
  } catch {
    return false;
  }
}

// JSON goes out as it was typed: parsing it here would round long numbers.
export const stateJson = (state) => (isJson(state) ? state.trim() : JSON.stringify(state));

/** `fields` as a JSON object, with the state as one more field. */
export const withState = (state, fields) => `{"state": ${stateJson(state)}, ${JSON.stringify(fields).slice(1)}`;

function requestJson({ model, state, questions }) {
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
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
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
