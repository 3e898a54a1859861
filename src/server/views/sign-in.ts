import { tokenFor, type UserRole } from "../settings.ts";
import type { SignInProblem } from "../sign-in/problems.ts";
import { type Html, html, queryString } from "./html.ts";
import { layout, type ViewContext } from "./layout.ts";

/** Whether signing in at the provider could get this reader further. */
export function offersAccount({ settings, caller }: ViewContext, role: UserRole): boolean {
  return settings.oidc !== null && caller?.name === undefined && (role === "visitor" || settings.owners.length > 0);
}

/** `next` is the path to go on to. */
export function signInUrl({ root }: ViewContext, next: string): string {
  return `${root}sign-in${queryString({ next })}`;
}

function signInLink(viewContext: ViewContext, next: string, label: "sign-in" | "sign-in-with-account"): Html {
  return html`<p><a class="button primary" href="${signInUrl(viewContext, next)}">${viewContext.wording.say(label)}</a></p>`;
}

function tokenForm({ wording, root }: ViewContext, role: UserRole, next: string, isOnlyWay: boolean): Html {
  return html`<form class="inline-form" method="post" action="${root}sign-in">
<input type="hidden" name="role" value="${role}"><input type="hidden" name="next" value="${next}">
<label>${wording.say(role === "owner" ? "admin-token" : "access-token")}<input type="password" name="token" autocomplete="current-password" required${isOnlyWay && html` autofocus`}></label>
<button${isOnlyWay && html` class="primary"`}>${wording.say("sign-in")}</button>
</form>`;
}

/** It offers each way in that `role` has. */
export function signInPage(viewContext: ViewContext, role: UserRole, next: string, wasWrong: boolean): Html {
  const { settings, wording } = viewContext;
  const isOwner = role === "owner";
  const [hasAccount, hasToken] = [offersAccount(viewContext, role), tokenFor(settings, role) !== null];
  const needsProxy = settings.proxy !== null && !hasToken;
  const advice = needsProxy ? "use-proxy" : hasToken && !hasAccount && !isOwner && "ask-for-token";
  const main = html`<section class="state"><h1>${wording.say("sign-in")}</h1>
<p>${wording.say(isOwner ? "owners-view" : "search-private")}${advice && [" ", wording.say(advice)]}</p>
${wasWrong && html`<p class="problem" role="alert">${wording.say("wrong-token")}</p>`}
${hasAccount && signInLink(viewContext, next, "sign-in-with-account")}${hasToken && tokenForm(viewContext, role, next, !hasAccount)}</section>`;
  return layout(viewContext, { title: wording.text("sign-in"), main });
}

export function signInProblemPage(viewContext: ViewContext, kind: SignInProblem["kind"], next: string): Html {
  const { settings, wording } = viewContext;
  const role = /^admin\b/.test(next) ? "owner" : "visitor";
  // A token must get its holder in whatever is wrong with the provider.
  const form = tokenFor(settings, role) !== null && tokenForm(viewContext, role, next, false);
  const main = html`<section class="state"><h1>${wording.say(kind)}</h1><p role="alert">${wording.say(`${kind}-help`)}</p>
${kind !== "account-refused" && [signInLink(viewContext, next, form ? "sign-in-with-account" : "sign-in"), form]}</section>`;
  return layout(viewContext, { title: wording.text(kind), main });
}

export function signedOutPage(viewContext: ViewContext): Html {
  const { wording } = viewContext;
  const main = html`<section class="state"><h1>${wording.say("signed-out")}</h1><p>${wording.say("signed-out-help")}</p>
${signInLink(viewContext, "", "sign-in")}</section>`;
  return layout(viewContext, { title: wording.text("signed-out"), main });
}
