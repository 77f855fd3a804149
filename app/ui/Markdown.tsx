import type { ReactNode } from 'react';
import Renderer, { type Components } from 'react-markdown';
import gfm from 'remark-gfm';
import { revealHidden } from '../../shared/text.ts';
import './markdown.css';

const Heading: Components['h1'] = ({ children }) => <h3 dir="auto">{children}</h3>;

const COMPONENTS: Components = {
  // Loading an image would tell its server that this was read.
  img: ({ alt }) => <span className="dim">[image{alt && `: ${alt}`}]</span>,
  a: ({ href, children }) => (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  p: ({ children }) => <p dir="auto">{children}</p>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  h1: Heading,
  h2: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
};

/** Raw HTML is shown as the text that it is. */
export default function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown stack">
      <Renderer remarkPlugins={[gfm]} components={COMPONENTS}>
        {revealHidden(text)}
      </Renderer>
    </div>
  );
}
