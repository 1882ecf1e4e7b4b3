// What the element and its worker say to each other.

import type { Counters, NodeKey, Pick, Pose, Progress, Sections, View } from "./occlux-viewer.js";

/** Files that belong together, by their paths, and the one of them to open. */
export interface FileSet {
  /** No two sets of an element have the same. */
  number: number;
  path: string;
  files: Map<string, File>;
  /** For a set that was fetched: the model's address, and why each missing file did not come. */
  fetched?: { src: string; failures: Map<string, string> };
  /** For one that was chosen: the scene's file on the disk. The one in `files` is a copy of it as it was then. */
  original?: File;
}

/** As `Call` in the viewer's `browser/calls.rs`. */
export type Call =
  | { type: "list"; path: string; files: number }
  | { type: "open"; path: string; files: number; isChosen: boolean; then: Call[] }
  | { type: "openBuiltIn"; name: string; then: Call[] }
  | { type: "panel"; isShown: boolean }
  | { type: "mode"; mode: string }
  | { type: "restore"; edits: object }
  | { type: "camera"; pose: Pose }
  | { type: "freeze"; pose: Pose | null }
  | { type: "cut"; sections: Sections }
  | { type: "hide"; nodes: NodeKey[]; isHidden: boolean }
  | { type: "isolate"; nodes: NodeKey[] }
  | { type: "walk"; isOn: boolean }
  | { type: "pick"; x: number; y: number }
  | { type: "showAll" | "measure" | "cancel" };

export interface Status {
  view: View | null;
  /** The edited boxes, in a form that only the program reads. */
  edits: object | null;
  isUnsaved: boolean;
  task: Progress | null;
  isMeasuring: boolean;
  hasDialog: boolean;
  cursor: string;
}

/** The variants of `Event` in the viewer's `browser/input.rs`. */
export type ViewerEvent = { type: string } & Record<string, unknown>;

export type ToWorker =
  | { type: "view"; canvas: OffscreenCanvas }
  | { type: "soak"; options: string[] }
  | { type: "files"; sets: FileSet[] }
  | { type: "event"; event: ViewerEvent };

export type ToPage =
  | { type: "answer"; id: number; value?: unknown; error?: string }
  | { type: "shown"; scene: string | null; files: number | null; instances: number; warnings: string[] }
  | ({ type: "status"; memory: number } & Status)
  | ({ type: "progress" } & Progress)
  | { type: "frame"; counters: Counters }
  | { type: "pick"; pick: Pick | null }
  | { type: "warning"; text: string }
  | { type: "title"; title: string }
  | { type: "choose" }
  | { type: "download"; name: string; file: Blob }
  | { type: "print" | "note"; line: string }
  | { type: "soaked"; passed: boolean }
  | { type: "stop" | "crash"; cause: string };
