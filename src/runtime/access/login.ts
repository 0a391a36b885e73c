import { z } from "zod";
import { loginBotOf } from "../../config/login-bot.js";
import { CREW_CHAT, type RunId } from "../../core/state.js";
import type { Tokens } from "../../feishu/api/token.js";
import type { UserTokens } from "../../feishu/oauth.js";
import type { Failure, Outcome } from "../../feishu/port.js";
import type { DocumentKind } from "../../store/store.js";
import { sleep } from "../../support/clock.js";
import { seal, unseal } from "../../support/seal.js";
import { retryWrite } from "../engine/commit.js";
import type { BotContext } from "../feature.js";

const REFRESH_EARLY_MS = 60_000;
const REFRESH_LEASE_MS = 30_000; // Longer than a call may take. Then its holder has crashed.
const REFRESH_POLL_MS = 100;

const recordSchema = z.object({
  /** Counts logins and logouts. A login that began under an earlier version is not stored. */
  version: z.number(),
  /** The encrypted tokens. */
  sealed: z.string().optional(),
  /** The run that completed the login. */
  run: z.string().optional(),
  /** Until then one process is refreshing the tokens, and no other may, since a refresh token works once. */
  refreshingUntil: z.number().optional(),
});
type LoginRecord = z.infer<typeof recordSchema>;

/** Its key is the person's union_id. */
const LOGIN: DocumentKind<LoginRecord> = {
  name: "login",
  schema: recordSchema,
  empty: () => ({ version: 0 }),
};

const tokensSchema = z.object({
  access: z.string().min(1),
  refresh: z.string().optional(),
  expiresAt: z.number(),
});

const LOGGED_OUT: Failure = {
  ok: false,
  next: "give-up",
  cause: "logged-out",
  detail: { zh: "此人尚未登录。", en: "The person is not logged in." },
};

/** One person's login, which all of the crew's processes share. */
export class Login implements Tokens {
  /** An access token that Feishu has refused. */
  #refused: string | undefined;

  constructor(
    private readonly unionId: string,
    private readonly runtime: BotContext,
  ) {}

  read(): Promise<LoginRecord> {
    return this.runtime.store.readDocument(CREW_CHAT, LOGIN, this.unionId);
  }

  async exists(): Promise<boolean> {
    return this.#tokensIn(await this.read()) !== undefined;
  }

  /** Stores a new login, unless the person has logged in or out since `version`. */
  async save(tokens: UserTokens, version: number, run: RunId): Promise<void> {
    const next = { version: version + 1, sealed: this.#sealTokens(tokens), run };
    await this.#update((current) => (current.version === version ? next : current));
  }

  /** Deletes the tokens, and ends any login under way. */
  async remove(): Promise<void> {
    await this.#update(({ version }) => ({ version: version + 1 }));
  }

  /** The access token, refreshed if need be. It is read anew for each call, so that a logout counts at once. */
  async current(): Promise<Outcome<string>> {
    const { clock, stopping } = this.runtime;
    for (;;) {
      stopping.throwIfAborted();
      const record = await this.read();
      const tokens = this.#tokensIn(record);
      if (tokens === undefined) return LOGGED_OUT;
      if (tokens.access !== this.#refused && clock.now() < tokens.expiresAt - REFRESH_EARLY_MS)
        return { ok: true, value: tokens.access };
      if (tokens.refresh === undefined) return LOGGED_OUT;
      if (await this.#takeLease(record)) return this.#refresh(record, tokens.refresh);
      await sleep(clock, REFRESH_POLL_MS, stopping);
    }
  }

  discard(token: string): void {
    this.#refused = token;
  }

  /** Encrypts for this person. The key comes from an app's secret, which is neither in the data folder nor in the database. */
  seal(value: unknown): string {
    return seal(value, loginBotOf(this.runtime.crew).app.secret, `login/${this.unionId}`);
  }

  unseal(sealed: string): unknown {
    return unseal(sealed, loginBotOf(this.runtime.crew).app.secret, `login/${this.unionId}`);
  }

  async #takeLease({ sealed }: LoginRecord): Promise<boolean> {
    const { clock } = this.runtime;
    let isTaken = false;
    await this.#update((current) => {
      // A lease that ends too far ahead was taken while the clock was wrong.
      const leftMs = (current.refreshingUntil ?? 0) - clock.now();
      isTaken = current.sealed === sealed && (leftMs <= 0 || leftMs > 2 * REFRESH_LEASE_MS);
      return isTaken ? { ...current, refreshingUntil: clock.now() + REFRESH_LEASE_MS } : current;
    });
    return isTaken;
  }

  async #refresh(record: LoginRecord, refreshToken: string): Promise<Outcome<string>> {
    const { feishu, crew } = this.runtime;
    const got = await feishu.forApp(loginBotOf(crew).app).oauth.refresh(refreshToken);
    const tokens = got.ok && got.value !== "spent" ? got.value : undefined;
    const sealed = got.ok ? tokens && this.#sealTokens(tokens) : record.sealed;
    const after = await this.#update((current) =>
      current.sealed === record.sealed ? { version: current.version, run: current.run, sealed } : current,
    );
    if (!got.ok) return got;
    // The person may have logged out, or in again, during the call.
    const access = this.#tokensIn(after)?.access;
    return access === undefined ? LOGGED_OUT : { ok: true, value: access };
  }

  #sealTokens({ access, refresh, lifeMs }: UserTokens): string {
    return this.seal({ access, refresh, expiresAt: this.runtime.clock.now() + lifeMs });
  }

  #tokensIn({ sealed }: LoginRecord): z.infer<typeof tokensSchema> | undefined {
    return sealed === undefined ? undefined : tokensSchema.safeParse(this.unseal(sealed)).data;
  }

  /** Waits out a full disk, since Feishu gives each pair of tokens only once. */
  #update(change: (current: LoginRecord) => LoginRecord): Promise<LoginRecord> {
    const { store, stopping, log } = this.runtime;
    return retryWrite(
      () => store.updateDocument(CREW_CHAT, LOGIN, this.unionId, change),
      stopping,
      this.runtime,
      log,
    );
  }
}
