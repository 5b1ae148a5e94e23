import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { IconButton } from "./Button";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  /** Buttons, with the main one last. */
  actions?: ReactNode;
  children: ReactNode;
}

/** A modal that is open while it is rendered. Focus returns to where it was. */
export function Dialog({
  title,
  onClose,
  wide,
  actions,
  children,
}: DialogProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    const opener = document.activeElement;
    const text = opener instanceof HTMLTextAreaElement ? opener : undefined;
    const { selectionStart = 0, selectionEnd = 0 } = text ?? {};
    dialog?.showModal();
    return () => {
      dialog?.close();
      // React puts focus back where it was before this commit, which is inside the dialog.
      queueMicrotask(() => {
        if (
          opener instanceof HTMLElement &&
          document.activeElement === document.body
        )
          opener.focus();
        if (!text || text !== document.activeElement) return;
        // Focus that came back during the commit brings no caret in Chromium, and no further `onSelect` in React.
        text.blur();
        text.setSelectionRange(selectionStart, selectionEnd);
        text.focus({ preventScroll: true });
      });
    };
  }, []);
  return (
    <dialog
      ref={element}
      className={wide ? "dialog wide" : "dialog"}
      aria-labelledby={titleId}
      onCancel={(event) => {
        // A file input's own `cancel` bubbles to here.
        if (event.target === event.currentTarget) onClose();
      }}
    >
      <h2 id={titleId} className="title">
        {title}
      </h2>
      <div className="content">{children}</div>
      {actions && <div className="actions">{actions}</div>}
      <IconButton className="close" icon={X} label="Close" onClick={onClose} />
    </dialog>
  );
}
