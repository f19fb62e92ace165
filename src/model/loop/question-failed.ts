/** Ends a question without a reply. Its message is the answer's reason. */
export class QuestionFailed extends Error {
  readonly failure: "failed" | "not-run";

  constructor(reason: string, failure: "failed" | "not-run" = "failed") {
    super(reason);
    this.failure = failure;
  }
}

/** The server does not allow structured output, so the question must be asked with JSON by prompt. */
export class FormatRefused extends QuestionFailed {}

/** The model declined to answer. Another model may not. */
export class Refused extends QuestionFailed {
  constructor(model: string, category: string | null) {
    super(`The model ${model} refused to answer${category ? ` (${category})` : ""}.`);
  }
}
