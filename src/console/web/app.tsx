import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { About } from "../api-types.js";
import { useApi } from "./api.js";
import { ChatsProvider } from "./components/chats.js";
import { Icon } from "./components/icon.js";
import { Empty, Loaded } from "./components/states.js";
import { CrewContext, useCrew } from "./context.js";
import { CrewPage } from "./pages/crew.js";
import { FeedbackPage } from "./pages/feedback.js";
import { FiguresPage } from "./pages/figures.js";
import { ItemsPage, LIST_NAMES } from "./pages/items.js";
import { PlaygroundPage } from "./pages/playground.js";
import { RunPage } from "./pages/run.js";
import { RunsPage } from "./pages/runs.js";
import { hrefOf, type Route, useRoute } from "./route.js";
import { saveSetting, setting } from "./settings.js";
import { en } from "./words/en.js";
import { zh } from "./words/zh.js";

const TOAST_MS = 5000;

type PageName = keyof typeof en.pages;

/** A page is hidden if the server lacks its route. */
function pagesOf({ playground, routes }: About): PageName[] {
  return [
    ...(playground ? (["playground"] as const) : []),
    "crew",
    "runs",
    ...(routes.includes("feedback") ? (["feedback"] as const) : []),
    ...LIST_NAMES.filter((name) => routes.includes(name)),
    ...(routes.includes("stats") ? (["figures"] as const) : []),
  ];
}

function useSetting(name: "language" | "theme", fallback: string): [string, (value: string) => void] {
  const [value, setValue] = useState(setting(name) ?? fallback);
  const change = (next: string): void => {
    saveSetting(name, next);
    setValue(next);
  };
  return [value, change];
}

export function App(): VNode {
  const [language, setLanguage] = useSetting("language", navigator.language.slice(0, 2));
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const [theme, setTheme] = useSetting("theme", prefersDark ? "dark" : "light");
  const [toast, setToast] = useState<{ text: string }>();
  const main = useRef<HTMLElement>(null);
  const words = language === "zh" ? zh : en;
  const about = useApi<About>("about");
  const shared = useMemo(
    () => ({
      playground: false,
      names: {},
      routes: [],
      ...about.data,
      words,
      toast: (text: string) => setToast({ text }),
    }),
    [about.data, words],
  );
  const pages = pagesOf(shared);
  const route = useRoute();
  const page = route.page || (pages[0] ?? "");
  const known = pages.find((name) => name === page);

  useLayoutEffect(() => {
    document.documentElement.lang = words.locale;
    document.documentElement.dataset["theme"] = theme;
    document.title = known ? `${words.pages[known]} · feishu-crew` : "feishu-crew";
  }, [words, theme, known]);
  useEffect(() => {
    scrollTo(0, 0);
  }, [page, route.id]);
  useEffect(() => {
    const timer = setTimeout(() => setToast(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  return (
    <CrewContext.Provider value={shared}>
      <button class="skip" onClick={() => main.current?.focus()}>
        {words.skip}
      </button>
      <header class="top">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width="24" height="24" />
          feishu-crew
        </a>
        <nav>
          {about.data &&
            pages.map((name) => (
              <a key={name} href={hrefOf(name)} aria-current={name === page ? "page" : undefined}>
                {words.pages[name]}
              </a>
            ))}
        </nav>
        <button class="quiet" onClick={() => setLanguage(words === zh ? "en" : "zh")}>
          {words === zh ? "English" : "中文"}
        </button>
        <button
          class="quiet"
          aria-label={theme === "dark" ? words.light : words.dark}
          onClick={() => setTheme(theme === "dark" ? "light" : "dark")}
        >
          <Icon name={theme === "dark" ? "sun" : "moon"} />
        </button>
      </header>
      <main ref={main} tabIndex={-1} class={known === "playground" ? "full" : undefined}>
        <Loaded answer={about}>
          {() => (
            <ChatsProvider key={`${page}/${route.id}`}>
              <Page page={known} route={route} />
            </ChatsProvider>
          )}
        </Loaded>
      </main>
      <div class="toast" role="status">
        {toast?.text}
      </div>
    </CrewContext.Provider>
  );
}

function Page({ page, route: { id, query } }: { page?: PageName; route: Route }): VNode {
  const { words } = useCrew();
  const [error] = useErrorBoundary();
  if (error) return <Empty icon="alert" {...words.broken} />;
  switch (page) {
    case undefined:
      return <Empty icon="search" {...words.noPage} />;
    case "playground":
      return <PlaygroundPage />;
    case "crew":
      return <CrewPage />;
    case "runs":
      return id === undefined ? <RunsPage query={query} /> : <RunPage id={id} query={query} />;
    case "feedback":
      return <FeedbackPage query={query} />;
    case "figures":
      return <FiguresPage query={query} />;
    default:
      return <ItemsPage list={page} query={query} />;
  }
}
