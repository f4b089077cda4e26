import type { AnySchema } from "../commands/arguments.js";
import type { Context, Plan } from "../commands/plan.js";
import { Pending } from "../data/pending.js";
import { snapshot } from "../protocol/checks.js";
import { EcsdError, invalid } from "../protocol/errors.js";
import type { Answer } from "../transport/request.js";
import { toCallOptions, type CallOptions } from "./call_options.js";
import { Commands, type Planner } from "./commands.js";
import type { Runner } from "./runner.js";

/** Commands that run as one atomic request. Each sees what those before it did. */
export class Batch<Schema = AnySchema> extends Commands<Schema, "batched"> {
  readonly #runner: Runner;
  readonly #planners: ((context: Context) => Plan<unknown>)[] = [];
  #spawned = 0;
  #started = false;
  #outcome: { plans: Plan<unknown>[]; answers: Answer[] } | undefined;

  /** @internal */
  constructor(runner: Runner) {
    super();
    this.#runner = runner;
  }

  /** If it rejects with anything but `outcome_unknown`, nothing has changed. */
  async execute(options?: CallOptions): Promise<void> {
    const call = toCallOptions(options, "execute");
    this.#checkOpen();
    this.#started = true;
    this.#outcome = await this.#runner.run(
      {
        batch: this,
        plan: (context) => this.#plan(context),
        finish: (plans, answers) => ({ plans, answers }),
      },
      call,
    );
  }

  /** @internal */
  protected submit<Args extends unknown[]>(
    planner: Planner<Args>,
    options: object = {},
    args: Args,
    spawns?: number,
  ): Pending<unknown> {
    this.#checkOpen();
    const [ownOptions, ownArgs] = snapshot<[object, Args]>([options, args]);
    const index = this.#planners.length;
    this.#planners.push((context) => planner(context, ownOptions as never, ...ownArgs));
    const first = this.#spawned;
    this.#spawned += spawns ?? 0;
    let result: { value: unknown } | undefined;
    return new Pending(
      () => (result ??= { value: this.#resultOf(index) }).value,
      spawns === undefined ? undefined : { batch: this, first, count: spawns },
    );
  }

  #checkOpen(): void {
    if (this.#started) throw invalid("this batch has been executed; make another");
  }

  #plan(context: Context): Plan<unknown>[] {
    return this.#planners.map((planner, index) => {
      try {
        return planner(context);
      } catch (error) {
        if (error instanceof EcsdError) error.command = index;
        throw error;
      }
    });
  }

  #resultOf(index: number): unknown {
    if (!this.#outcome) throw invalid("a batch has results only once its execute has succeeded");
    const [plan, answer] = [this.#outcome.plans[index], this.#outcome.answers[index]];
    // An expectation has no result, but that the batch was applied.
    if (answer.answered || plan.action.startsWith("Expect")) return plan.finish(answer);
    throw new EcsdError(
      "result_lost",
      "the batch was applied, but its reply was lost and the server kept only the results of " +
        "its writes; repeat this read, and not the batch",
    );
  }
}
