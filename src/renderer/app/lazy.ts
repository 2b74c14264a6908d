import { type ComponentType, createElement, useEffect } from 'react';
import { create } from 'zustand';

/** Loads a component when it is first drawn. React's own `lazy` would delay it by 300 ms, even if it loaded sooner. */
export function lazy<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  const useLoaded = create<{ default?: ComponentType<Props>; failure?: unknown }>(() => ({}));
  return function Lazy(props: Props) {
    const { default: component, failure } = useLoaded();
    useEffect(() => void load().then(useLoaded.setState, (error) => useLoaded.setState({ failure: error })), []);
    if (failure) throw failure;
    return component ? createElement(component, props) : null;
  };
}
