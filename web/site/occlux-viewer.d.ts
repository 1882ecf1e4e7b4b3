/** A position in the coordinates of the model's file. */
export type Point = [x: number, y: number, z: number];

export interface Pose {
  eye: Point;
  target: Point;
}

/** Each side removes what lies beyond it, in the file's coordinates. `turn` is about Y, in degrees. */
export type Sections = Partial<Record<"top" | "bottom" | "+x" | "-x" | "+z" | "-z" | "turn", number>>;

export interface View {
  /** `hybrid`, `frustum`, `proxy`, `late`, `off` or `portal`. Filters join with `+`. */
  mode: string;
  camera: Pose;
  /** The camera that culls, while `camera` looks on. */
  frozen: Pose | null;
  sections: Sections;
}

/** A glTF node's index, or the name of one or more. It stands for all below it too. */
export type NodeKey = number | string;

export interface NodeInfo {
  node: number;
  name: string;
  extras: unknown;
}

export interface Pick extends NodeInfo {
  /** From its parent up to the root. */
  ancestors: NodeInfo[];
  point: Point;
}

export interface Loaded {
  /** The address that the model came from, or the built-in scene's name. Files from the user's disk have neither. */
  src: string | null;
  scene: string | null;
  instances: number;
  /** What had to be left out, such as a missing texture. */
  warnings: string[];
}

export interface Progress {
  task: string;
  /** From 0 to 1, if that can be told. */
  share: number | null;
}

export interface Counters {
  mode: string;
  /** From the frame's first command until the GPU was done. */
  milliseconds: number;
  instances: number;
  drawn: number;
  culled: number;
  /** Culled, though in the frustum. */
  occluded: number;
  triangles: number;
  lights: number;
}

export interface Measurement {
  /** Paragraphs of plain words. */
  verdict: string[];
  /** As `occlux compare --json` prints them, with more keys than these. */
  modes: Record<string, { median_ms: number; mean_ms: number; max_ms: number; triangles: number; wrong_pixels: number }>;
  /** One HTML page. */
  report: Blob;
}

/** None of these bubbles. */
export interface OccluxViewerEventMap extends Omit<HTMLElementEventMap, "progress" | "load" | "error" | "change"> {
  progress: CustomEvent<Progress>;
  load: CustomEvent<Loaded>;
  /** The viewer shows the same message. */
  error: CustomEvent<{ message: string }>;
  /** With `null` for a click on nothing. */
  pick: CustomEvent<Pick | null>;
  frame: CustomEvent<Counters>;
  /** The `view`, the `summary` or `hasUnsavedEdits` has changed. */
  change: CustomEvent<null>;
}

/**
 * Its attributes are `src` or `scene`, `mode`, `camera`, `frozen`, `sections` and `no-panel`.
 * While a dialog covers it, it matches `:state(dialog)`.
 * Methods take effect in the order of their calls, so none need wait for a load.
 */
export class OccluxViewer extends HTMLElement {
  /** The attribute of that name. */
  src: string;
  /** The attribute `no-panel`. */
  noPanel: boolean;

  /** What is on show. These are `null` until a model is. */
  readonly loaded: Loaded | null;
  readonly view: View | null;
  /** One line, as for a window's title. */
  readonly summary: string;
  readonly hasUnsavedEdits: boolean;

  /**
   * Shows a model by its address, from files by their paths, or a built-in scene. If that fails, the last model stays.
   * A later load aborts this one's downloads.
   */
  load(source: string | URL | Map<string, File> | File[] | { scene: string }, view?: Partial<View>): Promise<void>;
  /** Opens the browser's dialog for files. */
  chooseFiles(): void;
  /** Changes the parts that are given. */
  setView(view: Partial<View>): Promise<void>;

  hide(...nodes: NodeKey[]): Promise<void>;
  show(...nodes: NodeKey[]): Promise<void>;
  isolate(...nodes: NodeKey[]): Promise<void>;
  showAll(): Promise<void>;

  /** Starts or stops the tour. */
  walk(isOn?: boolean): Promise<void>;
  /** Clicks at a point, in CSS pixels from the element's top left. */
  pick(x: number, y: number): Promise<Pick | null>;
  /** Walks the tour with and without occlusion. It rejects with an `AbortError` if the signal or the user cancels it. */
  measure(options?: { signal?: AbortSignal }): Promise<Measurement>;
  /** Shows a message where the viewer shows its own. */
  showMessage(text: string): void;

  addEventListener<K extends keyof OccluxViewerEventMap>(
    type: K,
    listener: (this: OccluxViewer, event: OccluxViewerEventMap[K]) => unknown,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: boolean | AddEventListenerOptions): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "occlux-viewer": OccluxViewer;
  }
}
