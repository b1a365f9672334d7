import "../view/runs/transfer_view.ts";

export type { TransferMethod } from "../transfer/outcome.ts";
export { Transfer, type TransferOptions, transferProfile, type TransferRow } from "../transfer/transfer.ts";
