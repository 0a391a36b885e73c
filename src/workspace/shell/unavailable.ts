import { type Bilingual, quoted, sentences } from "../../support/language.js";
import { oneLine } from "../../support/text.js";
import type { CommandResult } from "../results.js";

const REASON_LENGTH_MAX = 300;
const REFUSED = {
  zh: "沙箱无法在这台机器上运行，所以不能执行命令。",
  en: "Commands are refused, because the sandbox cannot run here.",
};
const OR_OFF = {
  zh: "如果要在没有保护的情况下执行命令，请在 crew.yaml 里设置 `sandbox: off`。",
  en: "To run commands with no protection instead, set `sandbox: off` in crew.yaml.",
};

/** Why the sandbox cannot run and what the operator can do, from a trial that failed. */
export function unavailableMessage(platform: NodeJS.Platform, trial: CommandResult): Bilingual {
  return sentences(REFUSED, fixFor(platform, trial), OR_OFF);
}

function fixFor(platform: NodeJS.Platform, { exitCode, output, timedOut }: CommandResult): Bilingual {
  if (platform !== "linux" && platform !== "darwin")
    return { zh: "它需要 Linux 或 macOS。", en: "It needs Linux or macOS." };
  const said = oneLine(output, REASON_LENGTH_MAX);
  const outcome = {
    zh: `试运行的结果：${timedOut ? "超时" : quoted(said).zh || `退出码 ${exitCode}`}。`,
    en: `A trial ended with: ${timedOut ? "a time-out" : said || `status ${exitCode}`}.`,
  };
  if (platform === "darwin") return outcome;
  if (exitCode === 127 && output.includes("bwrap")) {
    return {
      zh: "没有安装 bubblewrap：请运行 `sudo apt install bubblewrap` 或 `sudo dnf install bubblewrap`。",
      en: "bubblewrap is not installed: run `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`.",
    };
  }
  if (/uid map: Permission denied|RTM_NEW(?:ADDR|LINK)/.test(output)) {
    const profile = "`abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }`";
    const load = "`sudo apparmor_parser -r /etc/apparmor.d/bwrap`";
    return sentences(outcome, {
      zh: `Ubuntu 24.04 及以后的版本用 AppArmor 限制用户命名空间。要为 bubblewrap 放开，请把 ${profile} 写入 /etc/apparmor.d/bwrap，再运行 ${load}。`,
      en: `Ubuntu 24.04 and later restrict user namespaces with AppArmor. To allow them for bubblewrap, write ${profile} to /etc/apparmor.d/bwrap and run ${load}.`,
    });
  }
  return sentences(outcome, {
    zh: "bubblewrap 需要用户命名空间：请检查内核参数 user.max_user_namespaces 和 kernel.unprivileged_userns_clone，并确认容器的安全设置允许使用。",
    en: "bubblewrap needs user namespaces: check the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone, and that a container's security settings allow them.",
  });
}
