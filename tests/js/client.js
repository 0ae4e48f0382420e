// Jev's JavaScript SDK, configured by its own environment variables. Prints what it saw.
import { TypeSafeClient, choice, noul, score } from "@typesafe-ai/sdk";

const client = new TypeSafeClient();
const state = process.argv[2];
const questions = {
  team: choice("Which team should handle this?", { technical: "bugs and outages", billing: "payments and refunds" }),
  anger: score("How angry is the customer?", ["calm", "cross", "furious"]),
  refund: noul("Does the customer ask for a refund?"),
};
const refusal = await new TypeSafeClient({ apiKey: "wrong" }).systemOne({ state, questions }).catch((error) => error);

console.log(JSON.stringify({
  reply: await client.systemOne({ state, questions }),
  bare: await client.systemOne({ state, questions: { any: noul() } }),
  models: await client.models.list(),
  refusal: refusal.constructor.name,
}));
