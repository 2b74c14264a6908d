import type { ImageRef } from '../../shared/messages.ts';
import { useRequest } from '../app/use-request.ts';
import { closeDialog, Dialog, showDialog } from '../ui/Dialog.tsx';

export function Thumbnail({ mediaType, base64 }: { mediaType: string; base64?: string }) {
  const image = base64 && <img src={`data:${mediaType};base64,${base64}`} alt="Attached" />;
  const enlarge = () =>
    showDialog(
      <Dialog wide title="Image" onClose={closeDialog}>
        <div className="enlarged">{image}</div>
      </Dialog>,
    );
  return (
    <button type="button" className="thumbnail" aria-label="Enlarge image" onClick={enlarge}>
      {image}
    </button>
  );
}

function StoredImage({ hash, mediaType }: ImageRef) {
  return <Thumbnail mediaType={mediaType} base64={useRequest('sessions/image', { hash }).data} />;
}

export function Images({ images = [] }: { images?: ImageRef[] }) {
  if (images.length === 0) return null;
  return (
    <div className="row thumbnails">
      {[...images.entries()].map(([position, image]) => (
        <StoredImage key={position} {...image} />
      ))}
    </div>
  );
}
