import photon from '@silvia-odwyer/photon-node';
import { imageSize } from 'image-size';
import { answerCalls } from '../../../concurrency/worker-calls.ts';
import type { FittedImage } from './image.ts';

/** Anthropic's limit for a request with many images, and the strictest of the large vendors. */
const longestSide = 2000;
/** Every later request carries the image again, and a request has a limit too. */
const mostBytes = 1.5 * 2 ** 20;
const mostPixels = 150e6;
const names: Record<string, string> = { png: 'PNG', jpg: 'JPEG', gif: 'GIF', webp: 'WebP', bmp: 'BMP', tiff: 'TIFF' };

function attempt<Result>(work: () => Result, problem: string): Result {
  try {
    return work();
  } catch {
    throw new Error(problem);
  }
}

/** Turned as its EXIF orientation says, which servers ignore, and on white, as JPEG has no transparency. */
function flattened(image: photon.PhotonImage, orientation: number): photon.PhotonImage {
  const [width, height, from] = [image.get_width(), image.get_height(), image.get_raw_pixels()];
  const [flipX, flipY] = [[2, 3, 7, 8].includes(orientation), [3, 4, 6, 7].includes(orientation)];
  const turned = orientation > 4;
  const to = new Uint8Array(from.length).fill(255);
  for (let y = 0, source = 0; y < height; y++) {
    for (let x = 0; x < width; x++, source += 4) {
      const [column, row] = [flipX ? width - 1 - x : x, flipY ? height - 1 - y : y];
      const target = 4 * (turned ? column * height + row : row * width + column);
      const opacity = (from[source + 3] ?? 0) / 255;
      for (let color = 0; color < 3; color++) to[target + color] = 255 - (255 - (from[source + color] ?? 0)) * opacity;
    }
  }
  return new photon.PhotonImage(to, turned ? height : width, turned ? width : height);
}

function scaled(image: photon.PhotonImage, side: number): photon.PhotonImage {
  const scale = side / Math.max(image.get_width(), image.get_height());
  const shrunk = (length: number) => Math.max(1, Math.round(length * scale));
  if (scale >= 1) return image;
  return photon.resize(image, shrunk(image.get_width()), shrunk(image.get_height()), photon.SamplingFilter.Triangle);
}

export function fit(bytes: Uint8Array): FittedImage {
  const header = attempt(() => imageSize(bytes), 'it is damaged, or is no picture');
  const { type = '', width, height, orientation = 1 } = header;
  const name = names[type];
  if (!name) throw new Error(`its format (${type.toUpperCase()}) cannot be read. Convert it to PNG or JPEG`);
  if (width * height > mostPixels) throw new Error(`it has more than ${mostPixels / 1e6} million pixels`);
  const decoded = attempt(() => photon.PhotonImage.new_from_byteslice(bytes), 'it is damaged or incomplete');

  const size = orientation > 4 ? `${height}×${width}` : `${width}×${height}`;
  const result = (format: string, data: Uint8Array, shown = size) => ({
    mediaType: `image/${format}`,
    base64: Buffer.from(data).toString('base64'),
    description: `${name}, ${size}${shown === size ? '' : `, shown at ${shown}`}`,
  });
  // PNG and JPEG are the only formats that every server takes.
  const fits = Math.max(width, height) <= longestSide && bytes.length <= mostBytes && orientation <= 1;
  if (fits && (type === 'png' || type === 'jpg')) return result(name.toLowerCase(), bytes);

  for (let image = flattened(scaled(decoded, longestSide), orientation); ; ) {
    const shown = `${image.get_width()}×${image.get_height()}`;
    const png = type === 'jpg' ? undefined : image.get_bytes();
    if (png && png.length <= mostBytes) return result('png', png, shown);
    const jpeg = image.get_bytes_jpeg(85);
    if (jpeg.length <= mostBytes) return result('jpeg', jpeg, shown);
    image = scaled(image, 0.7 * Math.max(image.get_width(), image.get_height()));
  }
}

answerCalls({ parse: fit });
