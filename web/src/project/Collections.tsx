import { Folder } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { libraryLink } from "../api/links";
import type { Collection } from "../gen/scribe/v1/project_pb";
import { count } from "../theme";
import { StateBar } from "./states";

/** Links to the library and to each collection down to `path`. */
export function Trail({ path }: { path: string }): ReactNode {
  const names = path ? path.split("/") : [];
  const paths = names.map((_, at) => names.slice(0, at + 1).join("/"));
  return (
    <nav className="trail" aria-label="Collection">
      <Link href={libraryLink("")}>All items</Link>
      {paths.map((each, at) => (
        <Link key={each} href={libraryLink(each)}>
          <bdi>{names[at]}</bdi>
        </Link>
      ))}
    </nav>
  );
}

export function Collections({
  collections,
}: {
  collections: Collection[];
}): ReactNode {
  return (
    collections.length > 0 && (
      <ul className="tiles" aria-label="Collections">
        {collections.map(({ path, name, items, progress }) => (
          <li key={path} className="tile collection">
            <Link href={libraryLink(path)} title={name}>
              <Folder aria-hidden />
              <bdi className="truncate">{name}</bdi>
            </Link>
            <p className="muted">
              {count(items, "item")}, {count(progress?.images ?? 0, "page")}
            </p>
            <StateBar progress={progress} />
          </li>
        ))}
      </ul>
    )
  );
}
