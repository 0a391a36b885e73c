import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { escapeRegExp } from "../../../support/text.js";

const LENGTH_MAX = 50_000; // A longer text is shown as it is, so that parsing cannot hold up the page.
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };

/** Markdown as elements. Nothing in it can run or load: HTML stays text, and an image becomes a link. */
export function Markdown({ text, mentions = [] }: { text: string; mentions?: string[] }): VNode {
  const nodes = useMemo(() => {
    const tokens = tokensOf(text);
    return tokens ? renderTokens(tokens, mentionPattern(mentions)) : <p class="plain">{text}</p>;
  }, [text, mentions.join()]);
  return <div class="markdown">{nodes}</div>;
}

/** A person's words, which Feishu does not draw as Markdown either. Only mentions are marked. */
export function TypedText({ text, mentions = [] }: { text: string; mentions?: string[] }): VNode {
  return <p class="plain">{markMentions(text, mentionPattern(mentions))}</p>;
}

function mentionPattern(names: string[]): RegExp | undefined {
  if (names.length === 0) return undefined;
  return new RegExp(`(${names.map((name) => escapeRegExp(`@${name}`)).join("|")})`);
}

function markMentions(text: string, mention: RegExp | undefined): ComponentChildren {
  if (mention === undefined) return text;
  return text.split(mention).map((part, at) => (at % 2 === 1 ? <span class="mention">{part}</span> : part));
}

function tokensOf(text: string): Token[] | undefined {
  try {
    return text.length > LENGTH_MAX ? undefined : Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    return undefined; // Nested too deeply.
  }
}

function renderTokens(tokens: Token[], mention: RegExp | undefined): ComponentChildren {
  return tokens.map((token) => renderToken(token as MarkedToken, mention));
}

function renderToken(token: MarkedToken, mention: RegExp | undefined): ComponentChildren {
  const inner = (tokens: Token[]): ComponentChildren => renderTokens(tokens, mention);
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? inner(token.tokens) : renderText(token.text, mention);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{inner(token.tokens)}</p>;
    case "heading":
      return <p class="heading">{inner(token.tokens)}</p>;
    case "strong":
      return <strong>{inner(token.tokens)}</strong>;
    case "em":
      return <em>{inner(token.tokens)}</em>;
    case "del":
      return <del>{inner(token.tokens)}</del>;
    case "blockquote":
      return <blockquote>{inner(token.tokens)}</blockquote>;
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <pre>{token.text}</pre>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "list": {
      const items = token.items.map((item) => <li>{inner(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return renderTable(token, inner);
    case "link":
      return renderLink(token, inner(token.tokens));
    case "image":
      return renderLink(token, token.text || token.href);
    default:
      return "block" in token && token.block ? <p class="plain">{token.raw}</p> : token.raw;
  }
}

function renderText(text: string, mention: RegExp | undefined): ComponentChildren {
  const plain = text.replace(/&(?:#(\d{1,5})|(amp|lt|gt|quot|nbsp));/g, (_, code?: string, name = "") =>
    code === undefined ? (ENTITIES[name] ?? "") : String.fromCodePoint(Number(code)),
  );
  return markMentions(plain, mention);
}

function renderLink({ href, raw }: Tokens.Link | Tokens.Image, label: ComponentChildren): ComponentChildren {
  if (!/^(?:https?:\/\/|mailto:)/i.test(href)) return raw;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function renderTable({ header, rows }: Tokens.Table, inner: (tokens: Token[]) => ComponentChildren): VNode {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {header.map((cell) => (
              <th>{inner(cell.tokens)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td>{inner(cell.tokens)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
