import { useMutation, type UseMutationResult } from "@tanstack/react-query";
import type { FormEvent } from "react";
import { queryClient } from "../api/queries";
import { bytes } from "../theme";

/** A change on the server. Whatever is on screen is read again after it. */
export function useAction<Input = void, Result = unknown>(
  action: (input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  return useMutation({
    mutationFn: action,
    onSuccess: () => void queryClient.invalidateQueries(),
  });
}

/** What a form holds, by the names of its controls. */
export class Fields {
  constructor(private readonly data: FormData) {}

  /** Takes over a form's submission. */
  static of(event: FormEvent<HTMLFormElement>): Fields {
    event.preventDefault();
    return new Fields(new FormData(event.currentTarget));
  }

  /** As typed, which a password must be. */
  exact(name: string): string {
    return String(this.data.get(name) ?? "");
  }

  text(name: string): string {
    return this.exact(name).trim();
  }

  id(name: string): bigint {
    return BigInt(this.text(name));
  }

  checked(name: string): boolean {
    return this.data.has(name);
  }

  all(name: string): string[] {
    return this.data.getAll(name).map((value) => String(value).trim());
  }

  file(name: string): File | undefined {
    const value = this.data.get(name);
    return value instanceof File && value.name ? value : undefined;
  }

  /** A file that must be chosen, with its content. */
  async read(
    name: string,
    mostBytes: number,
  ): Promise<{ filename: string; content: Uint8Array }> {
    const file = this.file(name);
    if (!file || file.size > mostBytes)
      throw new Error(`Choose a file of at most ${bytes(mostBytes)}.`);
    return {
      filename: file.name,
      content: new Uint8Array(await file.arrayBuffer()),
    };
  }
}
