export interface Secret {
  start: number;
  end: number;
  kind: string;
}

export async function findSecrets(text: string): Promise<Secret[]> {
  const tokens = /\b(AKIA[A-Z0-9]{16}|gh[pousr]_\w{36}|sk-[\w-]{20,200})/g;
  return [...text.matchAll(tokens)].map(({ index, 0: token }) => ({
    start: index,
    end: index + token.length,
    kind: "token",
  }));
}
