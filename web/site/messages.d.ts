// What the page and its worker say to each other.

/** A view, as the address holds it. */
export interface Link {
  scene: string | null;
  mode: string | null;
  camera: string | null;
}

/** Files that were chosen together, by their paths, and the one of them to open. */
export interface Choice {
  path: string;
  files: Map<string, File>;
}

export interface Status {
  link: Link | null;
  /** Changes when the scene does. */
  scene: number;
  isFile: boolean;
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
