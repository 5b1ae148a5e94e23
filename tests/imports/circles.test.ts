import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { circles, type Import } from "./circles";
import { type Read, rustImports } from "./rust";

process.chdir(join(import.meta.dirname, "../.."));
const read: Read = (file) =>
  existsSync(file) ? readFileSync(file, "utf8") : undefined;

function assertOneWay(imports: Import[]): void {
  assert.ok(imports.length > 100, "the imports were not found");
  const found = circles(imports);
  const lines = found.flatMap(({ name, examples }) => [
    name,
    ...examples.map((example) => `    ${example}`),
  ]);
  assert.deepEqual(
    found.map(({ name }) => name),
    [],
    `these import each other:\n${lines.join("\n")}`,
  );
}

test("no sibling modules of a crate import each other", () => {
  const crates = [
    ".",
    "actors",
    "loadtest",
    "proto",
    ...readdirSync("crates").map((name) => `crates/${name}`),
  ];
  const roots = crates.map((folder) =>
    [join(folder, "src/lib.rs"), join(folder, "src/main.rs")].find(existsSync)!,
  );
  assertOneWay(roots.flatMap((root) => rustImports(root, read)));
});

// oxlint's import/no-cycle does the same for single files.
test("no folders at the top of the web app import each other", () => {
  const files = readdirSync("web/src", { recursive: true, encoding: "utf8" })
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .map((file) => `web/src/${file}`);
  const folderOf = (file: string) => file.split("/").slice(0, 3);
  const imports = files.flatMap((file) =>
    [...read(file)!.matchAll(/\b(?:from|import)\s*\(?"(\.[^"]*)"/g)].map(
      ([, target]) => ({
        from: folderOf(file),
        to: folderOf(join(dirname(file), target)),
        example: `${file} imports ${target}`,
      }),
    ),
  );
  assertOneWay(imports);
});

test("a circle is found through re-exports, globs, children and inline paths, and not in tests or text", () => {
  const found = (ofB: string) => {
    const files: Record<string, string> = {
      "src/lib.rs":
        "mod a; mod b; mod c; pub use a::*; pub use c::C as Renamed; pub struct Root;",
      "src/a/mod.rs": "mod inner; pub struct A;",
      "src/a/inner.rs": "use crate::{Root, b::{self, B}};",
      "src/b.rs": `pub struct B; ${ofB}`,
      "src/c.rs": "pub struct C(super::A);",
    };
    return circles(rustImports("src/lib.rs", (file) => files[file])).map(
      ({ name }) => name,
    );
  };
  assert.deepEqual(found("use crate::A;"), ["src: a, b"]);
  assert.deepEqual(found("fn f<'a>() { m!('\"', crate::Renamed::new()) }"), [
    "src: a, b, c",
  ]);
  assert.deepEqual(found("#[cfg(test)] mod tests { use crate::A; }"), []);
  assert.deepEqual(
    found('use crate::Root; const S: &str = r#""crate::A"#; // crate::A'),
    [],
  );
});
