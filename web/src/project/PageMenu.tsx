import {
  ArrowLeftRight,
  Ellipsis,
  FilePlus,
  FileText,
  ImageUp,
  Lock,
  RotateCw,
  Tag,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import { pageName } from "../api/items";
import { showDialog } from "../forms/dialogs";
import { Menu, MenuItem } from "../theme";
import { InsertDialog } from "./InsertDialog";
import {
  MoveDialog,
  type PageProps,
  RelabelDialog,
  RemoveDialog,
  TurnDialog,
  WithholdDialog,
} from "./pageDialogs";
import { ReplaceImageDialog } from "./ReplaceImageDialog";
import { UpdateTextDialog } from "./UpdateTextDialog";

export function PageMenu({ image }: PageProps): ReactNode {
  const opening = (Dialog: (props: PageProps) => ReactNode) => () =>
    showDialog(<Dialog image={image} />);
  const withhold = (
    <WithholdDialog
      target={{ itemImageId: image.id }}
      reason={image.withheld?.reason}
    />
  );
  return (
    <Menu label={`Actions for page ${pageName(image)}`} icon={Ellipsis}>
      {image.sha256 && (
        <MenuItem icon={RotateCw} onSelect={opening(TurnDialog)}>
          Turn…
        </MenuItem>
      )}
      {image.sha256 && (
        <MenuItem icon={ImageUp} onSelect={opening(ReplaceImageDialog)}>
          Replace the image…
        </MenuItem>
      )}
      <MenuItem icon={FileText} onSelect={opening(UpdateTextDialog)}>
        Update the text from a file…
      </MenuItem>
      <MenuItem icon={Tag} onSelect={opening(RelabelDialog)}>
        Label…
      </MenuItem>
      <MenuItem icon={ArrowLeftRight} onSelect={opening(MoveDialog)}>
        Move…
      </MenuItem>
      <MenuItem icon={FilePlus} onSelect={opening(InsertDialog)}>
        Insert a page before…
      </MenuItem>
      <hr />
      <MenuItem icon={Lock} onSelect={() => showDialog(withhold)}>
        {image.withheld ? "Lift the withholding…" : "Withhold…"}
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={opening(RemoveDialog)}>
        Remove…
      </MenuItem>
    </Menu>
  );
}
