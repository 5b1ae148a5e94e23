import { Fragment, type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { Store, useStore } from "../state/Store";
import { BackgroundActions } from "./background";

const open = new Store<{ dialog?: ReactNode; serial: number }>({ serial: 0 });

/** Opens a dialog, in place of any that is open. It outlives the row or card that asked for it. */
export function showDialog(dialog: ReactNode): void {
  open.set({ dialog, serial: open.state.serial + 1 });
}

export function closeDialog(): void {
  open.set({ dialog: undefined });
}

export function DialogHost(): ReactNode {
  const { dialog, serial } = useStore(open, (state) => state);
  const [path] = useLocation();
  useEffect(() => closeDialog, [path]);
  return (
    <>
      <Fragment key={serial}>{dialog}</Fragment>
      <BackgroundActions />
    </>
  );
}
