// The rules that the host has, as tables and regular expressions. src/formats/html/rules.ts lists where each is.
import { Text } from "../base/text";
import { Element } from "./element";

export declare function traitsOf(tagName: Text): i32;
export declare function impliedEndsOf(tagName: Text): i32;
export declare function referencedPoint(reference: Text): i32;
export declare function decodeText(text: Text): Text;
export declare function decodeAttribute(value: Text): Text;

export declare function displayOfClass(classes: Text): i32;
export declare function displayOfBlockClass(classes: Text): i32;
export declare function displayOfRole(role: Text): i32;
export declare function displayOfStyle(style: Text): i32;
export declare function isLineNumbers(text: Text): i32;
export declare function isBareLineNumber(text: Text): i32;
export declare function isIcons(text: Text): i32;
export declare function isLoneLetter(text: Text): i32;
export declare function resolveSuperscripts(text: Text): Text;

export declare function isUsedMetaName(name: Text): i32;
export declare function isAssetRelation(relations: Text): i32;
export declare function isPasswordType(type: Text): i32;
export declare function isMedia(typeOrSource: Text): i32;
export declare function isPicture(typeOrSource: Text): i32;
export declare function isPermalinkSymbol(text: Text): i32;
export declare function isPermalinkText(text: Text): i32;
export declare function isPermalinkClass(classes: Text): i32;
export declare function isNofollow(relations: Text): i32;
export declare function isUnsafeMethod(method: Text): i32;
export declare function mayStartActionText(initials: Text): i32;
export declare function isActionText(text: Text): i32;

export declare function hintOf(classesOrId: Text): i32;
export declare function isBoilerplateRole(role: Text): i32;
export declare function isNoteName(classesOrRole: Text): i32;
export declare function isSectionClass(classes: Text): i32;
export declare function isNeverSectionName(name: Text): i32;
export declare function hasSameWords(text: Text, id: Text): i32;
export declare function isBrowserNotice(text: Text): i32;
export declare function isCookieNotice(element: Element): i32;
export declare function isCallToAction(text: Text): i32;
export declare function isAnchorOfText(anchor: Text, text: Text): i32;
export declare function isFigureClass(classes: Text): i32;
export declare function integerIn(value: Text): i32;
