/** What the modules of a Rust crate import from each other, outside their tests and the modules that macros declare. */
import type { Import } from "./circles";

interface Module {
  path: string[];
  parent?: Module;
  children: Map<string, Module>;
  /** The names that it defines itself. */
  defined: Set<string>;
  /** What `use` binds each name to. */
  bound: Map<string, string[]>;
  globs: string[][];
  /** Every path that it spells, in a `use` or elsewhere. */
  spelled: string[][];
}

/** Answers a file's text, if there is such a file. */
export type Read = (file: string) => string | undefined;

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;
const DEFINING = /^(fn|struct|enum|union|trait|type|const|static)$/;

/** Takes tokens up to the end of the item that begins there. */
function skipItem(tokens: string[]): void {
  for (let depth = 0; tokens.length;) {
    const token = tokens.shift()!;
    if ("{([".includes(token)) depth++;
    if ("})]".includes(token)) depth--;
    if (depth === 0 && ";}".includes(token)) return;
  }
}

function readUse(tokens: string[], module: Module, prefix: string[]): void {
  const path = [...prefix];
  for (;;) {
    const token = tokens.shift()!;
    if (token === "*") return void module.globs.push(path);
    if (token === "{") {
      while (tokens[0] !== "}") {
        readUse(tokens, module, path);
        if (tokens[0] === ",") tokens.shift();
      }
      return void tokens.shift();
    }
    if (token !== "self" || !path.length) path.push(token);
    if (tokens[0] !== "::") break;
    tokens.shift();
  }
  const name = tokens[0] === "as" ? tokens.splice(0, 2)[1] : path.at(-1)!;
  module.bound.set(name, path);
  module.spelled.push(path);
}

function readModule(
  tokens: string[],
  path: string[],
  read: Read,
  parent?: Module,
): Module {
  const module: Module = {
    path,
    parent,
    children: new Map(),
    defined: new Set(),
    bound: new Map(),
    globs: [],
    spelled: [],
  };
  for (let depth = 0; tokens.length && depth >= 0;) {
    const token = tokens.shift()!;
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (token === "#" && tokens.slice(0, 6).join("") === "[cfg(test)]")
      skipItem(tokens);
    else if (token === "use" && tokens[0] !== "<") readUse(tokens, module, []);
    else if (token === "mod" && tokens[0] !== "$") {
      const [name, opening] = tokens.splice(0, 2);
      const [child, file] = [[...path, name], `${path.join("/")}/${name}`];
      const body =
        opening === "{"
          ? tokens
          : tokenize(read, `${file}.rs`, `${file}/mod.rs`);
      module.children.set(name, readModule(body, child, read, module));
    } else if (depth === 0 && DEFINING.test(token))
      module.defined.add(tokens[0]);
    else if (/^\w/.test(token) && tokens[0] === "::") {
      const spelled = [token];
      while (tokens[0] === "::" && /^\w/.test(tokens[1]))
        spelled.push(tokens.splice(0, 2)[1]);
      module.spelled.push(spelled);
    }
  }
  return module;
}

function tokenize(read: Read, ...files: string[]): string[] {
  const text = files.map(read).find((text) => text !== undefined);
  if (text === undefined) throw new Error(`there is no ${files.join(" or ")}`);
  return text.replace(COMMENT_OR_LITERAL, " ").match(/\w+|::|\S/g) ?? [];
}

/** A module, or the module that defines an item. */
interface Target {
  module: Module;
  isItem: boolean;
}

/** What a name means in a module. `asking` holds the questions under way, since globs can lead back. */
function lookUp(
  module: Module,
  name: string,
  asking: string[],
): Target | undefined {
  const question = [...module.path, name].join("/");
  if (asking.includes(question)) return undefined;
  const asked = [...asking, question];
  const inner =
    name === "self"
      ? module
      : name === "super"
        ? module.parent
        : module.children.get(name);
  if (inner) return { module: inner, isItem: false };
  if (name === "crate")
    return module.parent
      ? lookUp(module.parent, name, asked)
      : { module, isItem: false };
  if (module.defined.has(name)) return { module, isItem: true };
  const bound = module.bound.get(name);
  if (bound) return resolve(module, bound, asked);
  return module.globs
    .map((glob) => resolve(module, [...glob, name], asked, true))
    .find((target) => target !== undefined);
}

/** `undefined` for what is in another crate. A name that a macro made counts as its module's, unless `isGuess`. */
function resolve(
  from: Module,
  path: string[],
  asking: string[],
  isGuess = false,
): Target | undefined {
  let target: Target = { module: from, isItem: false };
  for (const [at, name] of path.entries()) {
    if (target.isItem) return isGuess ? undefined : target;
    const { module } = target;
    const next = lookUp(module, name, asking);
    if (next) target = next;
    else if (at === 0 || isGuess || module.bound.has(name)) return undefined;
    else target = { module, isItem: true };
  }
  return target;
}

/** `root` is the crate's `lib.rs` or `main.rs`. An import leads to the module that defines it, through any re-export. */
export function rustImports(root: string, read: Read): Import[] {
  const folder = root.split("/").slice(0, -1);
  const importsOf = (module: Module): Import[] => [
    ...[...module.spelled, ...module.globs].flatMap((path) => {
      const to = resolve(module, path, [])?.module.path;
      const example = `${module.path.join("/")} uses ${path.join("::")}`;
      return to ? { from: module.path, to, example } : [];
    }),
    ...[...module.children.values()].flatMap(importsOf),
  ];
  return importsOf(readModule(tokenize(read, root), folder, read));
}
