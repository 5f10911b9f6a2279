/** Bytes held one to a character, so that they can be searched and compared without decoding. */
export type ByteString = string;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function toByteString(bytes: Uint8Array): ByteString {
  return asBuffer(bytes).toString("latin1");
}

export function fromByteString(bytes: ByteString): Uint8Array {
  return Buffer.from(bytes, "latin1");
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return Buffer.compare(a, b) === 0;
}
