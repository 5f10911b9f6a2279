import { offlineConfig } from "../support/offline-config.mts";

export default offlineConfig("test/agents");
