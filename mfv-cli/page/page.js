// Plays the embedded asset through WebGL and wipes it against the source's worst frames.

/**
 * @typedef {[number, number, number, number]} Vec4
 * @typedef {{map: Vec4, bounds: Vec4}} Region
 * @typedef {object} Plan The sampling plan from one frame on, as mfv-format makes it.
 * @property {number} firstFrame
 * @property {Vec4} content
 * @property {Region} color
 * @property {Region | null} mask
 * @property {boolean} isStraight
 * @typedef {object} Scores
 * @property {string} file
 * @property {string} source
 * @property {number} bytes
 * @property {number} psnr
 * @property {number} psnr_linear
 * @property {number} ssimulacra2
 * @property {number} alpha_mean_error
 * @property {number} clear_kept
 * @property {number[]} frame_psnr
 * @typedef {object} Report
 * @property {Scores} scores
 * @property {number} rate
 * @property {[number, number]} display
 * @property {[number, number]} canvas
 * @property {Plan[]} plans
 * @property {number[]} keyFrames
 * @property {number[]} frameBytes
 * @property {{frame: number, png: string}[]} stills
 */

const VERTEX_SHADER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;

// The browser hands over RGB, so the mask is read from green, which chroma disturbs least.
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D packed, still;
uniform vec2 display, canvas;
struct Region { vec4 map, bounds; };
uniform Region color, mask;
uniform vec4 content;
uniform float hasMask, isStraight, wipe;
out vec4 result;

vec3 read(Region region, vec2 pixel) {
  vec2 place = clamp(pixel * region.map.xy + region.map.zw, region.bounds.xy, region.bounds.zw);
  return textureLod(packed, (place + 0.5) / canvas, 0.0).rgb;
}

void main() {
  vec2 pixel = vec2(gl_FragCoord.x, display.y - gl_FragCoord.y);
  if (pixel.x < wipe * display.x) {
    float alpha = texelFetch(still, ivec2(pixel.x, pixel.y + display.y), 0).g;
    result = vec4(texelFetch(still, ivec2(pixel), 0).rgb, alpha);
  } else if (pixel != clamp(pixel, content.xy, content.xy + content.zw)) {
    result = vec4(0);
  } else {
    float alpha = hasMask > 0.0 ? read(mask, pixel).g : 1.0;
    result = vec4(read(color, pixel) * mix(1.0, alpha, isStraight), alpha);
  }
}`;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  byId(id, HTMLElement).textContent = text;
}

/** @param {unknown} problem */
function showProblem(problem) {
  setText("problem", `The asset cannot be shown here: ${problem instanceof Error ? problem.message : problem}`);
  byId("problem", HTMLElement).hidden = false;
}

/**
 * @param {string} base64
 * @param {string} type
 */
function blobOf(base64, type) {
  return new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], { type });
}

/** @param {Scores} scores */
function showScores(scores) {
  document.title = scores.file;
  setText("title", scores.file);
  setText("source", `against ${scores.source}`);
  for (const [label, value] of [
    ["Size", `${(scores.bytes / 1024).toFixed(1)} KiB`],
    ["Composite PSNR", `${scores.psnr.toFixed(2)} dB`],
    ["In linear light", `${scores.psnr_linear.toFixed(2)} dB`],
    ["SSIMULACRA 2", scores.ssimulacra2.toFixed(1)],
    ["Mean alpha error", `${scores.alpha_mean_error.toFixed(2)} / 255`],
    ["Clear kept", `${(scores.clear_kept * 100).toFixed(2)}%`],
  ]) {
    const entry = byId("scores", HTMLElement).appendChild(document.createElement("div"));
    entry.appendChild(document.createElement("dt")).textContent = label;
    entry.appendChild(document.createElement("dd")).textContent = value;
  }
}

/**
 * Plots one value for each frame, and returns what moves the plot's cursor.
 * @param {SVGSVGElement} svg
 * @param {number[]} values
 * @param {[number, number]} range
 * @param {number[]} keyFrames
 * @param {(frame: number) => void} seek
 * @returns {(frame: number) => void}
 */
function plot(svg, values, [low, high], keyFrames, seek) {
  /** @type {(kind: string, outline: string) => SVGPathElement} */
  const addPath = (kind, outline) => {
    const path = svg.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
    path.setAttribute("class", kind);
    path.setAttribute("d", outline);
    return path;
  };
  svg.setAttribute("viewBox", `0 -0.05 ${values.length} 1.1`);
  addPath("key", keyFrames.map((frame) => `M${frame + 0.5} -1V2`).join(""));
  const heights = values.map((value) => (high - Math.min(value, high)) / (high - low || 1));
  addPath("values", heights.map((y, frame) => `${frame ? "L" : "M"}${frame} ${y}h1`).join(""));
  const cursor = addPath("cursor", "");
  svg.addEventListener("click", (event) => {
    const { left, width } = svg.getBoundingClientRect();
    seek(Math.floor(((event.clientX - left) / width) * values.length));
  });
  return (frame) => cursor.setAttribute("d", `M${frame + 0.5} -1V2`);
}

class Renderer {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Report} report
   */
  constructor(canvas, report) {
    [canvas.width, canvas.height] = report.display;
    const gl = canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
    if (!gl) throw new Error("this browser has no WebGL 2");
    const program = gl.createProgram();
    for (const kind of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, kind === gl.VERTEX_SHADER ? VERTEX_SHADER : FRAGMENT_SHADER);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error("the shader does not compile");
    gl.useProgram(program);
    /** @type {(name: string) => WebGLUniformLocation | null} */
    const uniform = (name) => gl.getUniformLocation(program, name);
    gl.uniform2fv(uniform("display"), report.display);
    gl.uniform2fv(uniform("canvas"), report.canvas);
    // Colour management would bend the mask along with the colour.
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    ["packed", "still"].forEach((name, unit) => {
      gl.uniform1i(uniform(name), unit);
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    });
    this.gl = gl;
    this.uniform = uniform;
  }

  /** @param {HTMLVideoElement | ImageBitmap} picture */
  upload(picture) {
    const gl = this.gl;
    gl.activeTexture(picture instanceof HTMLVideoElement ? gl.TEXTURE0 : gl.TEXTURE1);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, picture);
  }

  /**
   * @param {Plan} plan
   * @param {number} wipe The share of the width, from the left, that shows the source.
   */
  draw(plan, wipe) {
    const { gl, uniform } = this;
    for (const [name, region] of Object.entries({ color: plan.color, mask: plan.mask ?? plan.color })) {
      gl.uniform4fv(uniform(`${name}.map`), region.map);
      gl.uniform4fv(uniform(`${name}.bounds`), region.bounds);
    }
    gl.uniform4fv(uniform("content"), plan.content);
    gl.uniform1f(uniform("hasMask"), Number(plan.mask !== null));
    gl.uniform1f(uniform("isStraight"), Number(plan.isStraight));
    gl.uniform1f(uniform("wipe"), wipe);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
}

/** @param {[number, number]} display */
function connectViewControls([width]) {
  const stage = byId("stage", HTMLElement);
  /** @param {string} color Empty for the checkerboard. */
  const setBackground = (color) => {
    stage.classList.toggle("checker", !color);
    stage.style.backgroundColor = color;
  };
  for (const button of document.querySelectorAll("[data-background]")) {
    button.addEventListener("click", () => setBackground(button.getAttribute("data-background") ?? ""));
  }
  const color = byId("color", HTMLInputElement);
  color.addEventListener("input", () => setBackground(color.value));
  const zoom = byId("zoom", HTMLSelectElement);
  zoom.addEventListener("change", () => {
    const [picture, factor] = [byId("picture", HTMLCanvasElement), Number(zoom.value)];
    picture.classList.toggle("zoomed", factor > 0);
    picture.style.width = factor > 0 ? `${width * factor}px` : "";
  });
}

/** @param {Report} report */
async function start(report) {
  const { scores, rate, frameBytes, keyFrames } = report;
  const last = frameBytes.length - 1;
  const video = Object.assign(document.createElement("video"), { muted: true, loop: true, playsInline: true });
  /** @param {number} frame */
  const seek = (frame) => {
    video.pause();
    video.currentTime = (Math.max(0, Math.min(frame, last)) + 0.5) / rate;
  };

  showScores(scores);
  connectViewControls(report.display);
  // A blank frame scores 100 dB, which would flatten the rest of the plot.
  const lowest = scores.frame_psnr.reduce((a, b) => Math.min(a, b));
  const highest = scores.frame_psnr.reduce((a, b) => (b < 100 ? Math.max(a, b) : a), lowest);
  const largest = frameBytes.reduce((a, b) => Math.max(a, b));
  setText("score-label", `Score of each frame, from ${lowest.toFixed(1)} to ${highest.toFixed(1)} dB. Dashes mark key frames.`);
  setText("bytes-label", `Bytes of each frame, from 0 to ${largest}`);
  const cursors = [
    plot(byId("score-plot", SVGSVGElement), scores.frame_psnr, [lowest, highest], keyFrames, seek),
    plot(byId("bytes-plot", SVGSVGElement), frameBytes, [0, largest], keyFrames, seek),
  ];

  const canvas = byId("picture", HTMLCanvasElement);
  const renderer = new Renderer(canvas, report);
  const [slider, wipe] = [byId("frame", HTMLInputElement), byId("wipe", HTMLInputElement)];
  const stills = await Promise.all(
    report.stills.map(async ({ frame, png }) => {
      const button = byId("worst", HTMLElement).appendChild(document.createElement("button"));
      button.textContent = `${frame}: ${scores.frame_psnr[frame].toFixed(1)} dB`;
      button.addEventListener("click", () => seek(frame));
      return { frame, button, bitmap: await createImageBitmap(blobOf(png, "image/png")) };
    }),
  );
  let shown = 0;
  const draw = () => {
    const still = stills.find(({ frame }) => frame === shown && video.paused);
    if (still) renderer.upload(still.bitmap);
    const plan = report.plans.reduce((latest, next) => (next.firstFrame <= shown ? next : latest));
    renderer.draw(plan, still ? wipe.valueAsNumber : 0);
    byId("wiping", HTMLElement).hidden = !still;
    stills.forEach(({ button }) => button.setAttribute("aria-pressed", String(button === still?.button)));
    cursors.forEach((moveTo) => moveTo(shown));
    setText("play", video.paused ? "Play" : "Pause");
    setText("position", `frame ${shown}: ${scores.frame_psnr[shown].toFixed(1)} dB, ${frameBytes[shown]} bytes`);
    if (!video.seeking) slider.valueAsNumber = shown;
  };
  /** @type {VideoFrameRequestCallback} */
  const onFrame = (_, { mediaTime }) => {
    // Asking after the drawing would miss a frame that came meanwhile, such as a seek's only one.
    video.requestVideoFrameCallback(onFrame);
    shown = Math.min(Math.round(mediaTime * rate), last);
    renderer.upload(video);
    draw();
  };
  slider.max = String(last);
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  wipe.addEventListener("input", draw);
  byId("play", HTMLElement).addEventListener("click", () => (video.paused ? video.play().catch(showProblem) : video.pause()));
  for (const event of ["pause", "seeked"]) video.addEventListener(event, draw);
  video.addEventListener("error", () => showProblem("this browser does not decode its H.264"));
  video.requestVideoFrameCallback(onFrame);
  video.src = URL.createObjectURL(blobOf(byId("asset", HTMLElement).textContent ?? "", "video/mp4"));
}

start(JSON.parse(byId("report", HTMLElement).textContent ?? "")).catch(showProblem);
