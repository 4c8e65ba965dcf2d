import { createHash } from "node:crypto";
import { GuardError } from "../core/errors.js";
import { type Classifier, load } from "../detect/classifier/classifier.js";

/** What `banister train` makes. The first head says whether to flag; any others say for which category. */
export interface TrainedModel {
  classifier: Classifier;
  /** The threshold that training suggested. */
  reviewAt: number;
}

const MAGIC = Buffer.from("BANISTER");
/** Weights mean nothing under other features, so this also goes up whenever the classifier's features change. */
const FORMAT_VERSION = 1;

// The file: the magic, the version, a SHA-256 of all that follows, the threshold, and the weights. Little-endian.
const VERSION_AT = MAGIC.length;
const DIGEST_AT = VERSION_AT + 4;
const BODY_AT = DIGEST_AT + 32;
const THRESHOLD_BYTES = 8;

function digestOf(body: Uint8Array): Buffer {
  return createHash("sha256").update(body).digest();
}

export function encodeModelFile(weights: Uint8Array, reviewAt: number): Uint8Array {
  const file = Buffer.concat([MAGIC, Buffer.alloc(BODY_AT + THRESHOLD_BYTES - MAGIC.length), weights]);
  file.writeUInt32LE(FORMAT_VERSION, VERSION_AT);
  file.writeDoubleLE(reviewAt, BODY_AT);
  file.set(digestOf(file.subarray(BODY_AT)), DIGEST_AT);
  return file;
}

/** Whether the bytes start as a model file of any version does. */
export function isModelFile(bytes: Uint8Array): boolean {
  return MAGIC.equals(bytes.subarray(0, MAGIC.length));
}

/** `name` is what errors call the file. */
export function decodeModelFile(bytes: Uint8Array, name: string): TrainedModel {
  const refuse = (problem: string, nextStep: string): GuardError =>
    new GuardError("INVALID_INPUT", { problem: `${name} ${problem}.`, nextStep });
  const file = Buffer.from(bytes);
  if (!isModelFile(file)) throw refuse("is not a Banister model", "Make one with `banister train`.");
  const version = file.length < DIGEST_AT ? FORMAT_VERSION : file.readUInt32LE(VERSION_AT);
  if (version !== FORMAT_VERSION) {
    throw refuse(
      `has format ${version}, but this Banister reads format ${FORMAT_VERSION}`,
      version > FORMAT_VERSION ? "Upgrade Banister, or train the model again." : "Train the model again.",
    );
  }
  const body = file.subarray(BODY_AT);
  if (body.length < THRESHOLD_BYTES || !digestOf(body).equals(file.subarray(DIGEST_AT, BODY_AT))) {
    throw refuse("is damaged or cut short", "Copy it again as binary, or train it again.");
  }
  return { classifier: load(body.subarray(THRESHOLD_BYTES)), reviewAt: body.readDoubleLE() };
}
