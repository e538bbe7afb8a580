// Requests to the workbench's server. See src/glasstree/app/server/routes.py.
import type { Summary } from "../summary.ts";

export interface Choices {
  tables: Table[];
  models: [key: string, name: string][];
  controls: Record<string, Spec[]>;
  dialects: string[];
  uploadKinds: string[];
  maxUploadBytes: number;
}

export interface Table {
  key: string;
  name: string;
  /** How it is read until the form says otherwise, as a query. */
  reading: string;
}

/** See src/glasstree/app/server/controls.py. */
export interface Spec {
  name: string;
  label: string;
  kind: "column" | "columns" | "choice" | "number" | "text" | "words";
  unset: string;
  choices: string[][];
  hint: string;
}

export interface TableInfo {
  target: string | null;
  /** The controls for reading that it has any use for. */
  options: string[];
  sheets: string[];
  columns?: string[];
  problem?: Problem;
}

export interface Result {
  id: string;
  stamp: string;
  summary: Summary;
}

export type Progress = (stage: string, done?: number, total?: number) => void;

/** `asks` names the controls that would settle it. */
export class Problem extends Error {
  constructor(message: string, readonly asks: string[] = []) {
    super(message);
  }
}

const token = new URLSearchParams(location.search).get("token") ?? "";
const UNREACHABLE = "The server cannot be reached. Is glasstree serve still running?";

export async function call(path: string, body?: object): Promise<Response> {
  const reply = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "X-Token": token, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => Promise.reject(new Problem(UNREACHABLE)));
  if (!reply.ok) throw new Problem(await reply.text());
  return reply;
}

export async function ask<T>(path: string, body?: object): Promise<T> {
  return await (await call(path, body)).json();
}

/** A browser does not say why a socket or an upload failed, but a plain request finds out. */
async function cause(otherwise: string): Promise<never> {
  await call("tables");
  throw new Problem(otherwise);
}

export function fit(query: string, progress: Progress, signal: AbortSignal): Promise<Result> {
  const socket = new WebSocket(`ws://${location.host}/api/fit?token=${encodeURIComponent(token)}`);
  return new Promise<Result>((resolve, reject) => {
    socket.onopen = () => socket.send(query);
    socket.onclose = () => cause("The connection was lost. Press Explain again.").catch(reject);
    signal.onabort = () => reject(signal.reason);
    socket.onmessage = ({ data }) => {
      const news = JSON.parse(data);
      if (news.progress) progress(...news.progress as Parameters<Progress>);
      else if (news.problem) reject(new Problem(news.problem.message, news.problem.asks));
      else resolve(news);
    };
  }).finally(() => {
    socket.onclose = socket.onmessage = null;
    socket.close(1000);
  });
}

/** Not with `fetch`, which does not tell how much it has sent. */
export function upload(file: File, progress: Progress, signal: AbortSignal): Promise<Table> {
  const request = new XMLHttpRequest();
  return new Promise((resolve, reject) => {
    request.open("POST", `/api/tables?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("X-Token", token);
    request.upload.onprogress = ({ loaded }) =>
      loaded < file.size
        ? progress(`Uploading ${file.name}`, loaded, file.size)
        : progress(`Reading ${file.name}`);
    request.onload = () =>
      request.status === 200
        ? resolve(JSON.parse(request.response))
        : reject(new Problem(request.response));
    request.onerror = () => cause(`${file.name} could not be sent.`).catch(reject);
    request.onabort = () => reject(signal.reason);
    signal.onabort = () => request.abort();
    progress(`Uploading ${file.name}`, 0, file.size);
    request.send(file);
  });
}
