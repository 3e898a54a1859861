/** The ids of the browser sessions that have started and not ended. Every server of one database shares them. */
export interface SessionStore {
  /** It also forgets those that have expired. */
  add(id: string, expiresAt: number): Promise<unknown>;
  has(id: string): Promise<boolean>;
  delete(id: string): Promise<unknown>;
  close(): Promise<unknown>;
}
