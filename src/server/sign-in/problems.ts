import { HttpError } from "../context.ts";

const PROBLEMS = {
  "provider-down": [503, "the sign-in service does not answer; try again in a minute"],
  "sign-in-failed": [400, "the sign-in took too long, was refused, or was started in another browser"],
  "account-refused": [403, "this account may not use this search; its owner can add it with --visitors"],
} as const;

/** A refusal that has a page of its own. Its cause is for the owner's log, and is written there by whoever throws it. */
export class SignInProblem extends HttpError {
  readonly kind: keyof typeof PROBLEMS;
  /** The path that another try should lead to, if it is not the request's own. */
  next?: string;

  constructor(kind: keyof typeof PROBLEMS) {
    super(PROBLEMS[kind][0], PROBLEMS[kind][1]);
    this.kind = kind;
  }
}
