// The files of a drop, folders walked, each with its path.

export interface Dropped {
  path: string;
  file: File;
}

async function children(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

async function walk(entry: FileSystemEntry): Promise<Dropped[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.replace(/^\//, ""), file }];
  }
  const visible = (await children(entry as FileSystemDirectoryEntry)).filter(({ name }) => !name.startsWith("."));
  return (await Promise.all(visible.map(walk))).flat();
}

/** Must be called during the drop event: the browser empties the transfer when the event ends. */
export async function droppedFiles(transfer: DataTransfer): Promise<Dropped[]> {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry) return walk(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}
