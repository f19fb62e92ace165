/** Ends a question without a reply. Its message is the answer's reason. */
export class QuestionFailed extends Error {
  readonly failure: "failed" | "not-run";

  constructor(reason: string, failure: "failed" | "not-run" = "failed") {
    super(reason);
    this.failure = failure;
  }
}
