export interface TestRecord { path: string; status: string; seconds: number; message: string; line?: number }
export function parseReport(text: string): TestRecord[] { return JSON.parse(text) as TestRecord[]; }
