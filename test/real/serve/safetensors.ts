import { open } from 'node:fs/promises';

export interface Tensor {
  name: string;
  type: 'F32' | 'BF16';
  shape: number[];
  data: Buffer;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

const HEADER_START = 8;

/** Each tensor is read by itself, because a file can be larger than a buffer. */
export async function readSafetensors(path: string): Promise<Tensor[]> {
  const file = await open(path);
  const read = async (start: number, end: number) =>
    (await file.read(Buffer.alloc(end - start), 0, end - start, start)).buffer;
  try {
    const dataStart = HEADER_START + Number((await read(0, HEADER_START)).readBigUInt64LE());
    const header: Header = JSON.parse((await read(HEADER_START, dataStart)).toString());
    const tensors: Tensor[] = [];
    for (const [name, { dtype, shape, data_offsets: offsets }] of Object.entries(header)) {
      // Whole numbers, such as BERT's position ids, are no weights.
      if (name === '__metadata__' || dtype === 'I64') continue;
      if (dtype !== 'BF16' && dtype !== 'F32') throw new Error(`${name} is ${dtype}, which cannot be converted.`);
      tensors.push({ name, type: dtype, shape, data: await read(dataStart + offsets[0], dataStart + offsets[1]) });
    }
    return tensors;
  } finally {
    await file.close();
  }
}
