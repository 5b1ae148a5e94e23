import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api } from "../api/clients";
import { ITEMS } from "../api/itemQuery";
import { pageName } from "../api/items";
import { editorLink } from "../api/links";
import type { ScopeProps } from "./scope";

/** The pages that reviewers have sent back to the person who is signed in. */
export function Returned({
  scope: { selection, collection },
}: ScopeProps): ReactNode {
  const { data } = useQuery({
    queryKey: [ITEMS, "returned", selection],
    queryFn: () => api.project.listReturnedPages({ selection }),
  });
  if (!data?.pages.length) return null;
  return (
    <section className="returned" aria-label="Returned to you">
      <h2>Returned to you</h2>
      <ul>
        {data.pages.map(
          ({ image, itemName }) =>
            image && (
              <li key={image.id}>
                <Link href={editorLink({ itemImageId: image.id, collection })}>
                  <bdi>{itemName}</bdi>, <bdi>{pageName(image)}</bdi>
                </Link>{" "}
                by <bdi>{image.review?.authorName}</bdi>
                {image.review?.note && (
                  <>
                    : <bdi>{image.review.note}</bdi>
                  </>
                )}
              </li>
            ),
        )}
      </ul>
    </section>
  );
}
