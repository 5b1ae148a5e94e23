import { FileImage } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ItemImage } from "../gen/scribe/v1/item_pb";

export function Thumbnail({ image }: { image?: ItemImage }): ReactNode {
  const [broken, setBroken] = useState<string>();
  const url = image?.thumbnailUrl;
  return (
    <div className="thumbnail">
      {url && url !== broken ? (
        <img
          src={url}
          alt=""
          loading="lazy"
          draggable={false}
          onError={() => setBroken(url)}
        />
      ) : (
        <FileImage aria-hidden />
      )}
    </div>
  );
}
