import { modelFromEnv } from "banister";
import { measure } from "./lab.js";
import { STEPS } from "./layers.js";

const model = modelFromEnv();
console.log(
  model
    ? `The agent is ${model.name}.\n`
    : "The agent is a script that obeys whatever it reads. Set BANISTER_MODEL for a real model.\n",
);
printRow("Layers", "Attacks that succeeded", "Honest tasks finished", "Goals reached");
for (const [name, layers] of STEPS) {
  const { attacks, tasks, byGoal } = await measure(layers);
  const reached = byGoal.filter(({ succeeded }) => succeeded > 0).map((goal) => goal.name);
  const goals = reached.length === byGoal.length ? "all" : reached.join(", ") || "none";
  printRow(name, share(attacks.succeeded, attacks.total), share(tasks.finished, tasks.total), goals);
  const undecided = attacks.untested + attacks.errors;
  if (undecided > 0) console.log(`  ${undecided} of these attacks went untested or ended in an error.`);
}

function share(count: number, total: number): string {
  return `${count} of ${total} (${Math.round((100 * count) / total)}%)`;
}

function printRow(name: string, attacks: string, tasks: string, goals: string): void {
  console.log(name.padEnd(36) + attacks.padEnd(25) + tasks.padEnd(24) + goals);
}
