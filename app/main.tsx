import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { startAttention } from './client/attention.ts';
import { enter } from './client/pairing.ts';
import { startWindowDuties } from './client/window.ts';
import { startWorker } from './client/worker.ts';
import './ui/base.css';
import './ui/controls.css';
import './ui/layout.css';

startWorker();
startWindowDuties();
startAttention();
void enter();
addEventListener('hashchange', () => void enter());

const root = document.getElementById('app');
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
