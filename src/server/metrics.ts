import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Runtime } from "../guard/runtime.js";
import type { Figures } from "./figures/figures.js";
import type { Metric } from "./figures/tally.js";

interface Total {
  name: string;
  help: string;
  /** What each word of a roll-up's name stands for. */
  labelNames: string[];
}

const TOTALS: Partial<Record<Metric, Total>> = {
  verdict: { name: "banister_verdicts_total", help: "Verdicts on text.", labelNames: ["stage", "action"] },
  call: { name: "banister_calls_total", help: "The gate's decisions.", labelNames: ["decision"] },
  outcome: { name: "banister_outcomes_total", help: "How running calls ended.", labelNames: ["status"] },
  decision: { name: "banister_decisions_total", help: "Reviewers' decisions.", labelNames: ["decision"] },
  waited: { name: "banister_review_wait_seconds_total", help: "How long decided tickets waited.", labelNames: [] },
  exceeded: { name: "banister_budget_stops_total", help: "Work stopped by a budget.", labelNames: ["scope", "meter"] },
  spend: { name: "banister_model_spend_total", help: "Tokens and cost of model calls.", labelNames: ["meter"] },
};

/** Requests are this process's own. Every other figure is the whole store's, so all processes report the same. */
export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  readonly #runtime: Runtime;
  readonly #figures: Figures;
  readonly #requests = new Histogram({
    name: "banister_http_request_duration_seconds",
    help: "Time until the response began.",
    labelNames: ["method", "route", "status"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [],
  });

  constructor(runtime: Runtime, figures: Figures) {
    this.#runtime = runtime;
    this.#figures = figures;
  }

  countRequest(method: string, route: string, status: number, seconds: number): void {
    this.#requests.observe({ method, route, status }, seconds);
  }

  async render(): Promise<string> {
    const registry = new Registry();
    const registers = [registry];
    registry.registerMetric(this.#requests);
    const gauge = (name: string, help: string, value: number): void => new Gauge({ name, help, registers }).set(value);
    const { total, overdue, unknown } = await this.#figures.waiting();
    gauge("banister_tickets_waiting", "Open tickets.", total);
    gauge("banister_tickets_overdue", "Open tickets past their time.", overdue);
    gauge("banister_tickets_unknown", "Open tickets for actions whose result is unknown.", unknown);

    const rows = await this.#runtime.use(({ store }) =>
      store.run("read", (db) => db.selectFrom("banister_rollups").selectAll().where("span", "=", "all").execute()),
    );
    for (const [metric, total] of Object.entries(TOTALS)) {
      const counter = new Counter({ ...total, registers });
      for (const { name, value } of rows.filter((row) => row.metric === metric))
        counter.labels(...name.split(" ", total.labelNames.length)).inc(value);
    }
    return registry.metrics();
  }
}
