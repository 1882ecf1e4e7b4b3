// What the page and its worker say to each other.

/** A view, as the address holds it. */
export interface Link {
  scene: string | null;
  mode: string | null;
  camera: string | null;
}

/** Files that were chosen together, by their paths, and the one of them to open. */
export interface Choice {
  /** Later choices have higher numbers. */
  number: number;
  path: string;
  files: Map<string, File>;
  /** The scene's file on the disk. The one in `files` is a copy of it as it was when it was chosen. */
  original?: File;
}

export interface Status {
  link: Link | null;
  /** The number of the choice that the scene on show came from, unless it is built in. */
  files: number | null;
  /** The edited boxes, in a form that only the program reads. */
  edits: object | null;
  isLoading: boolean;
  isUnsaved: boolean;
  warning: string | null;
  cursor: string;
}

/** The variants of `Event` in the viewer's `browser/input.rs`. */
export type ViewerEvent = { type: string } & Record<string, unknown>;

export type ToWorker =
  | { type: "view"; canvas: OffscreenCanvas }
  | { type: "soak"; options: string[] }
  | { type: "open"; choice: Choice }
  | { type: "event"; event: ViewerEvent };

export type ToPage =
  | { type: "status"; status: Status; memory: number }
  | { type: "progress"; task: string; share?: number }
  | { type: "title"; title: string }
  | { type: "choose" }
  | { type: "download"; name: string; file: Blob }
  | { type: "print" | "note"; line: string }
  | { type: "soaked"; passed: boolean }
  | { type: "stop" | "crash"; cause: string };
