// Defines <occlux-viewer>. `occlux-viewer.d.ts` describes it.

import { OccluxViewer } from "./element.js";

export { OccluxViewer };

if (!customElements.get("occlux-viewer")) customElements.define("occlux-viewer", OccluxViewer);
